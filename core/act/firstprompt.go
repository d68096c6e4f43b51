package act

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"perch/core/act/start"
	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/harness"
	"perch/core/store/state"
)

// firstPromptLimit is how long an agent may neither take its first prompt nor be at a dialog or at work.
const firstPromptLimit = 2 * time.Minute

// SendFirstPrompt types the prompt that an agent was launched with, once, as soon as the agent can take it.
// If it cannot, the text stays in its file and the list says so.
func (l Local) SendFirstPrompt(ctx context.Context, id agent.ID) (err error) {
	began := time.Now()
	defer func() { logOutcome("first prompt", agent.Agent{ID: id}, began, err) }()
	if err := l.becomeSender(id); err != nil {
		return err
	}
	prompt, err := l.State.Prompt(id)
	if err != nil {
		return err
	}
	submitted := false
	first := steer.FirstPrompt{Text: prompt, Submitting: func() {
		submitted = true
		if err := l.State.DropPrompt(id); err != nil {
			slog.Warn("cannot remove a first prompt's file", "error", err)
		}
	}}
	failure := whenReady(ctx, l.Feed(ctx), id, firstPromptReadiness, func(a agent.Agent) (again bool, err error) {
		tried := time.Now()
		first.Offer = ""
		// An editor that has failed once, as where its key is bound to something else, gives way to a paste.
		if first.TypedAt.IsZero() && l.standsInAsEditor(a) {
			first.Offer = l.State.OfferPath(id)
		}
		err = l.Gate.SendFirst(ctx, a, first)
		if !agent.Refused(err) {
			first.TypedAt = cmp.Or(first.TypedAt, tried)
		}
		return err != nil && !submitted, err
	})
	outcome := state.Delivery{Sent: time.Now().UTC()}
	if failure != nil {
		outcome = state.Delivery{Failure: withoutText(action.Send, failure), Failed: time.Now().UTC()}
	}
	var fileErr error
	err = l.State.Update(func(s *state.State) {
		s.SetDelivery(id, outcome)
		if _, owned := s.Owned[id]; owned && failure != nil {
			fileErr = l.State.KeepPrompt(id, prompt)
		} else {
			fileErr = l.State.DropPrompt(id)
		}
	})
	// A running perch reads the outcome now, and so does not take the end of this process for a crash.
	_, _ = l.Feed.Now(ctx)
	return errors.Join(failure, fileErr, err)
}

// standsInAsEditor asks the agent's own process, since a wrapper may have given it another editor, or other files.
func (l Local) standsInAsEditor(a agent.Agent) bool {
	driver := l.Gate.Programs[a.Harness].Driver
	if driver == nil {
		return false
	}
	variable := driver.Keys().Editor.Variable
	env, _ := l.Gate.Table.Env(a.PID, variable)
	return start.StandsIn(env[variable], l.State.OfferPath(a.ID)) && a.Detail != harness.Contained
}

// becomeSender lets only one process ever take a prompt on.
func (l Local) becomeSender(id agent.ID) error {
	self, err := l.Gate.Table.Get(os.Getpid())
	if err != nil {
		return err
	}
	refusal := errors.New("no first prompt waits for that agent")
	err = l.State.Update(func(s *state.State) {
		if d := s.Owned[id].Run.Delivery; d.Held && d.PID == 0 {
			s.SetDelivery(id, state.Delivery{Held: true, PID: self.PID, Start: self.Start})
			refusal = nil
		}
	})
	if err != nil {
		return err
	}
	return refusal
}

// firstPromptReadiness lets a dialog or a turn last for any time. Anything else counts against the limit.
func firstPromptReadiness(a agent.Agent, gone bool) readiness {
	switch {
	case gone:
		return readiness{obstacle: agent.ErrEnded}
	case a.State == agent.Waiting, a.State == agent.Working:
		return readiness{}
	}
	return readiness{
		// A running perch of an older version says only that it is idle.
		ready:    a.Local.FirstPrompt == agent.FirstPromptDue || a.State == agent.Idle,
		obstacle: errors.New("it did not get as far as its input box"), limit: firstPromptLimit,
	}
}
