package mcp

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/core/store/history"
)

func TestTheHistoryFitsItsSchemaAndItsLimit(t *testing.T) {
	s := Service{ReadOnly: func() bool { return true }, History: func(time.Time) (history.Report, error) {
		failed := history.Entry{At: time.Now(), Kind: history.Failed, Subject: history.Subject{Name: "api"}, Detail: "Overloaded"}
		return history.Report{Entries: []history.Entry{failed, failed}, Approvals: []history.Cost{{Times: 1}}}, nil
	}}
	near, far := sdk.NewInMemoryTransports()
	if _, err := s.server(t.Context()).Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_history", Arguments: historyParams{Since: "2d", Limit: 1}})
	if err != nil {
		t.Fatal(err)
	}
	said, _ := json.Marshal(result.StructuredContent)
	if !strings.Contains(string(said), "api failed: Overloaded.") || strings.Count(string(said), `"kind"`) != 1 {
		t.Errorf("it gave %s", said)
	}
}
