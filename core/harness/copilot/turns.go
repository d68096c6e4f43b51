package copilot

import (
	"context"

	"perch/core/agent"
	"perch/core/harness"
)

// reader implements harness.Reader.
type reader struct{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	return harness.LastTurns(ctx, a.Local.Transcript, n, func(found *[]agent.Turn, line []byte) {
		switch e, ok := parseEvent(line); {
		case !ok || e.Subagent != "":
		case e.Type == "user.message":
			*found = append(*found, agent.Turn{Role: agent.User, Text: e.Data.Content, At: e.At})
		case e.Type == "assistant.message":
			var tools []string
			for _, r := range e.Data.Requests {
				tools = append(tools, harness.Summary(r.Name, r.Arguments.subject()))
			}
			harness.Reply(found, e.At, e.Data.Content, tools...)
		case e.Type == "session.error":
			harness.Reply(found, e.At, e.Data.Message)
		}
	})
}
