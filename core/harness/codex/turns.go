package codex

import (
	"context"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// Reader implements harness.Reader.
type Reader struct{}

// Turns implements harness.Reader.
func (Reader) Turns(ctx context.Context, a agent.Agent, n int) ([]harness.Turn, error) {
	return harness.LastTurns(ctx, a.Local.Transcript, n, takeTurn)
}

func takeTurn(found *[]harness.Turn, line []byte) {
	var r record
	if harness.Decode(line, &r) != nil {
		return
	}
	role, words := r.said()
	if r.isCall() {
		role = harness.Assistant
	} else if r.Payload.Type == "task_complete" && r.Payload.Error != nil {
		role, words = harness.Assistant, r.Payload.Error.words()
	}
	if role == "" {
		return
	}
	if last := len(*found) - 1; last < 0 || role == harness.User || (*found)[last].Role != role {
		*found = append(*found, harness.Turn{Role: role, At: r.At})
	}
	turn := &(*found)[len(*found)-1]
	if turn.Text = strings.TrimSpace(turn.Text + "\n\n" + words); r.isCall() {
		turn.Tools = append(turn.Tools, r.call("").summary)
	}
}
