package claude

import (
	"context"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// reader implements harness.Reader.
type reader struct{}

// Turns implements harness.Reader. It reads from the end, and no further back than it needs.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	path := a.Local.Transcript
	if job := a.Local.Job; job != nil && sessionIDForm.MatchString(a.SessionID) {
		path = findTranscript(usualTranscript(job.Home, a.Cwd, a.SessionID))
	}
	return harness.LastTurns(ctx, path, n, func(found *[]agent.Turn, line []byte) { (*turns)(found).take(line) })
}

type turns []agent.Turn

func (t *turns) take(line []byte) {
	r, ok := parseRecord(line)
	if !ok || r.IsSidechain || r.IsMeta || r.IsCompactSummary {
		return
	}
	switch {
	case r.Type == "user":
		t.takeUser(r)
	case r.Type == "assistant" && (r.Message.Model != "<synthetic>" || r.IsAPIError):
		t.takeAssistant(r)
	}
}

func (t *turns) takeUser(r record) {
	var said []string
	for _, b := range r.Message.Content {
		// Text that the program adds is in tags.
		if b.Type == "text" && (r.Origin.Kind == "human" || r.Origin.Kind == "" && !strings.HasPrefix(b.Text, "<")) {
			said = append(said, b.Text)
		}
	}
	if len(said) > 0 {
		*t = append(*t, agent.Turn{Role: agent.User, Text: strings.Join(said, "\n"), At: r.Timestamp.Time})
	}
}

func (t *turns) takeAssistant(r record) {
	reply := func(said string, tools ...string) {
		harness.Reply((*[]agent.Turn)(t), r.Timestamp.Time, said, tools...)
	}
	reply("")
	for _, b := range r.Message.Content {
		switch b.Type {
		case "text":
			reply(b.Text)
		case "tool_use":
			reply("", describeCall(b).summary)
		}
	}
}
