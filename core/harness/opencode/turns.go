package opencode

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// reader implements harness.Reader.
type reader struct{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) (turns []agent.Turn, err error) {
	if a.SessionID == "" || a.Local.Transcript == "" {
		return nil, nil
	}
	err = read(ctx, a.Local.Transcript, func(db store) error {
		recent, err := lastMessages(db, a.SessionID, n)
		if err != nil {
			return err
		}
		for _, m := range slices.Backward(recent) {
			parts, err := db.parts(m.id)
			if err != nil {
				return err
			}
			addTurn(&turns, m, parts)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("perch opens OpenCode's database only while an OpenCode runs; start one, or resume this session")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read its database: %w", err)
	}
	return turns[max(len(turns)-n, 0):], nil
}

// lastMessages returns enough for n turns, the newest first.
func lastMessages(db store, session string, n int) (recent []message, err error) {
	err = db.messages(session, func(m message) bool {
		if recent = append(recent, m); m.Role == agent.User {
			n--
		}
		return n > 0
	})
	return recent, err
}

func addTurn(turns *[]agent.Turn, m message, parts []part) {
	var said, tools []string
	for _, p := range parts {
		if p.said() {
			said = append(said, p.Text)
		} else if p.isCall() {
			tools = append(tools, p.summary())
		}
	}
	switch words := strings.TrimSpace(strings.Join(append(said, m.failure()), "\n\n")); {
	case words == "" && len(tools) == 0:
	case m.Role == agent.User:
		*turns = append(*turns, agent.Turn{Role: agent.User, Text: words, At: m.Time.Created.time()})
	default:
		harness.Reply(turns, m.Time.Created.time(), words, tools...)
	}
}
