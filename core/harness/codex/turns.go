package codex

import (
	"context"

	"perch/core/agent"
	"perch/core/harness"
)

// reader implements harness.Reader.
type reader struct{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]harness.Turn, error) {
	return harness.LastTurns(ctx, a.Local.Transcript, n, takeTurn)
}

func takeTurn(found *[]harness.Turn, line []byte) {
	var r record
	if harness.Decode(line, &r) != nil {
		return
	}
	switch role, words := r.said(); {
	case r.isCall():
		harness.Reply(found, r.At, words, r.call("").summary)
	case r.Payload.Type == "task_complete" && r.Payload.Error != nil:
		harness.Reply(found, r.At, r.Payload.Error.words())
	case role == harness.Assistant:
		harness.Reply(found, r.At, words)
	case role == harness.User:
		*found = append(*found, harness.Turn{Role: role, Text: words, At: r.At})
	}
}
