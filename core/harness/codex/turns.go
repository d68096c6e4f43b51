package codex

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// reader implements harness.Reader.
type reader struct{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	return harness.LastTurns(ctx, a.Local.Transcript, n, takeTurn)
}

func takeTurn(found *[]agent.Turn, line []byte) {
	var r record
	if harness.Decode(line, &r) != nil {
		return
	}
	switch role, words := r.said(); {
	case r.isCall() && r.Payload.Name == "request_user_input_async":
		// The question follows as a message.
	case r.isCall():
		harness.Reply(found, r.At, words, toolLines(r.call(""))...)
	case r.ranInScript() != "":
		// Only here does a command show that its script did not spell out.
		line := harness.Summary("Shell", r.ranInScript())
		if len(*found) == 0 || !slices.Contains((*found)[len(*found)-1].Tools, line) {
			harness.Reply(found, r.At, "", line)
		}
	case r.Payload.Type == "task_complete" && r.Payload.Error != nil:
		harness.Reply(found, r.At, r.Payload.Error.words())
	case role == agent.Assistant:
		harness.Reply(found, r.At, words)
	case role == agent.User:
		*found = append(*found, agent.Turn{Role: role, Text: asWritten(words), At: r.At})
	}
}

func toolLines(c call) (lines []string) {
	if len(c.steps) == 0 {
		return []string{c.summary}
	}
	for _, s := range c.steps {
		lines = append(lines, s.summary)
	}
	return lines
}

// asWritten takes the person's answers out of their wrapping.
func asWritten(message string) string {
	var replies []string
	for _, a := range answersIn(message) {
		replies = append(replies, a.Answer)
	}
	return cmp.Or(strings.Join(replies, "\n"), message)
}
