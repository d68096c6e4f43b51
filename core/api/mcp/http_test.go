package mcp

import (
	"context"
	"net/netip"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/core/act"
	"perch/core/agent"
)

func TestAWaitEndsWithTheServer(t *testing.T) {
	listener, err := Listen(netip.MustParseAddrPort("127.0.0.1:0"))
	if err != nil {
		t.Fatal(err)
	}
	feeds := make(chan context.Context, 2)
	s := Service{ReadOnly: func() bool { return false }, Actor: act.Actor{Feed: func(ctx context.Context) <-chan agent.Snapshot {
		feeds <- ctx
		latest := make(chan agent.Snapshot, 1)
		latest <- agent.Snapshot{Agents: []agent.Agent{{ID: "api", State: agent.Working}}}
		return latest
	}}}
	serving, stop := context.WithCancel(t.Context())
	defer stop()
	go s.Serve(serving, listener, "token") //nolint:errcheck // the call below shows whether it serves

	// An older client's request is not cancelled with its connection.
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&sdk.StreamableClientTransport{Endpoint: URL(listener.Addr().String(), "token")}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-06-18"})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	call := &sdk.CallToolParams{Name: "wait_for_claude_session", Arguments: waitParams{target: target{"api"}, Seconds: longestWait}}
	go session.CallTool(t.Context(), call) //nolint:errcheck // it is cut short
	<-feeds
	waiting := <-feeds
	stop()
	select {
	case <-waiting.Done():
	case <-time.After(20 * time.Second):
		t.Fatal("the wait outlived the server, and would keep perch from quitting")
	}
}
