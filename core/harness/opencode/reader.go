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
type reader struct{ variant }

var _ harness.Reader = reader{}

// read does nothing for a row that has no session yet.
func (r reader) read(ctx context.Context, a agent.Agent, body func(store) error) error {
	if a.SessionID == "" || a.Local.Transcript == "" {
		return nil
	}
	err := read(ctx, a.Local.Transcript, body)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("perch opens %[1]s's database only while %[1]s runs; start it, or resume this session", r.title)
	}
	if err != nil {
		return fmt.Errorf("cannot read its database: %w", err)
	}
	return nil
}

// Turns implements harness.Reader.
func (r reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	var recent []entry
	err := r.read(ctx, a, func(db store) (err error) {
		recent, err = lastMessages(db, a.SessionID, n)
		return err
	})
	if err != nil {
		return nil, err
	}
	var fold harness.Fold
	fold.KeepTurns()
	for _, e := range slices.Backward(recent) {
		addTurn(&fold, e.message, e.parts)
	}
	return fold.LastTurns(n), nil
}

// entry is a message with its parts.
type entry struct {
	message
	parts []part
}

// lastMessages returns enough for n turns, the newest first, without those that have been undone.
func lastMessages(db store, session string, n int) (recent []entry, err error) {
	h, err := db.header(session)
	if err != nil {
		return nil, err
	}
	undone, err := db.created(h.undoneFrom)
	if err != nil {
		return nil, err
	}
	var partsErr error
	err = db.messages(session, func(m message) bool {
		if !undone.IsZero() && !m.Time.Created.Time().Before(undone) {
			return true
		}
		e := entry{message: m}
		e.parts, partsErr = db.parts(m.id)
		recent = append(recent, e)
		if m.Role == agent.User && slices.ContainsFunc(e.parts, part.said) {
			n--
		}
		return n > 0 && partsErr == nil
	})
	return recent, errors.Join(err, partsErr)
}

func addTurn(fold *harness.Fold, m message, parts []part) {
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
		fold.Prompted(m.Time.Created.Time(), words)
	default:
		fold.AddToTurn(m.Time.Created.Time(), words, tools...)
	}
	for _, p := range parts {
		if decision := p.decision(); decision != "" {
			fold.Remarked(p.State.Time.End.Time(), decision)
		}
	}
}
