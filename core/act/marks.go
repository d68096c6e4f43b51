package act

// This file is what the person says of a row without typing into it: looked at, dismissed, kept, snoozed.

import (
	"context"
	"errors"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/store/state"
)

// Look notes that the person has had an agent in front of them, which clears only a plain finish.
func (x Actor) Look(a agent.Agent) error {
	_, err := x.Do(context.Background(), agent.Snapshot{}, a, action.Request{Op: action.Look, Since: a.Since})
	return err
}

// mark carries out Look, Keep, Snooze and Unsnooze.
func (l Local) mark(a agent.Agent, r action.Request) error {
	if r.Op == action.Snooze && (r.For <= 0 || r.For > action.LongestSnooze) {
		return errors.New("a snooze can last from a moment to 30 days; to silence an agent for good, mute it")
	}
	now := time.Now()
	return l.change(a, func(m *state.Marks) {
		switch {
		// What has happened since the asker's last list has not been seen.
		case r.Op == action.Look && a.Since.Equal(r.Since):
			m.Looked = seenAt(a, now).UTC()
		case r.Op == action.Keep:
			m.Kept = true
			m.SnoozedUntil = time.Time{}
		case r.Op == action.Snooze:
			m.SnoozedUntil = now.Add(r.For).UTC().Truncate(time.Millisecond)
		case r.Op == action.Unsnooze:
			m.SnoozedUntil = time.Time{}
		}
	})
}

func (l Local) change(a agent.Agent, change func(*state.Marks)) error {
	return l.State.Update(func(s *state.State) { s.Mark(a.ID, change) })
}

// see dismisses agents, which also takes ended ones off the list.
func (l Local) see(agents ...agent.Agent) error {
	now := time.Now()
	return l.State.Update(func(s *state.State) {
		for _, a := range agents {
			s.Dismiss(seenAt(a, now), a.ID)
		}
	})
}

// seenAt is a time that covers what the row shows. That can lie ahead after the clock is set back, and another machine has its own clock.
func seenAt(a agent.Agent, now time.Time) time.Time {
	if a.Remote() || a.Since.After(now) {
		return a.Since
	}
	return now
}

// noteRefusal keeps an agent that was told No, and nothing else, among those that need the person.
// The answer has gone in, so a state file that cannot be written must not fail it.
func (l Local) noteRefusal(a agent.Agent) {
	logUnsaved(l.change(a, func(m *state.Marks) { m.Refused = time.Now().UTC() }))
}

// noteInstruction undoes that.
func (l Local) noteInstruction(a agent.Agent) {
	// The row does not show a refusal until the agent rests.
	if stored, err := l.State.Load(); err == nil && !stored.Marks[a.ID].Refused.IsZero() {
		logUnsaved(l.change(a, func(m *state.Marks) { m.Refused = time.Time{} }))
	}
}

// olderMachine is a remote whose perch knows only "seen" and "muted". This machine keeps its rows' other marks.
type olderMachine struct {
	there action.Machine
	here  Local
}

var _ action.Machine = olderMachine{}

func (m olderMachine) Do(ctx context.Context, a agent.Agent, r action.Request) (result action.Result, err error) {
	switch {
	case r.Op == action.Look && a.State == agent.Done:
		r.Op = action.See
		return m.there.Do(ctx, a, r)
	case r.Op == action.Look && !a.WantsAttention():
		return result, nil
	case slices.Contains([]action.Op{action.Look, action.Keep, action.Snooze, action.Unsnooze}, r.Op):
		return result, m.here.mark(a, r)
	}
	refuses := m.refuses(ctx, a, r)
	result, err = m.there.Do(ctx, a, r)
	switch {
	case err != nil:
	case r.Op == action.See, r.Op == action.Forget:
		err = m.here.see(a)
	case r.Op == action.Send:
		m.here.noteInstruction(a)
	case refuses:
		m.here.noteRefusal(a)
	}
	return result, err
}

// refuses reports whether a request says No and nothing else.
func (m olderMachine) refuses(ctx context.Context, a agent.Agent, r action.Request) bool {
	if r.Op != action.Answer || len(r.Text) > 0 {
		return r.Op == action.Decide && !r.Allow
	}
	asked, err := m.there.Do(ctx, a, action.Request{Op: action.Prompt})
	return err == nil && slices.ContainsFunc(asked.Prompt.Options, func(o agent.Option) bool {
		return o.Effect == agent.Denies && slices.Contains(r.Numbers, o.Number)
	})
}
