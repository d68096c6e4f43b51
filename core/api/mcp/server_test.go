package mcp

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/core/act"
	"perch/core/agent"
)

// connect returns a client of a server that has no agents.
func connect(t testing.TB) *sdk.ClientSession {
	service := Service{ReadOnly: func() bool { return false }, Actor: act.Actor{Feed: func(context.Context) <-chan agent.Snapshot {
		latest := make(chan agent.Snapshot, 1)
		latest <- agent.Snapshot{}
		return latest
	}}}
	near, far := sdk.NewInMemoryTransports()
	if _, err := service.server(t.Context()).Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestEachParameterHasOneTypeAndMayStillBeNull(t *testing.T) {
	session := connect(t)
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if schema, _ := json.Marshal(tool.InputSchema); strings.Contains(string(schema), `"type":[`) {
			t.Errorf("%s takes %s", tool.Name, schema)
		}
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "wait_for_claude_session", Arguments: json.RawMessage(`{"session":"api","states":null}`)})
	if said, _ := json.Marshal(result); err != nil || !strings.Contains(string(said), "no agent") {
		t.Errorf("%s: %v", said, err)
	}
}
