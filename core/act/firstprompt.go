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

const (
	// firstPromptLimit is how long an agent may neither take its first prompt nor be at a dialog or at work.
	firstPromptLimit = 2 * time.Minute
	// steadyFor is how long it must have looked ready. Gemini CLI 0.72 draws its input box a moment before the trust dialog.
	steadyFor = 500 * time.Millisecond
)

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
	failure := whenReady(ctx, l.Feed(ctx), id, func(a agent.Agent) (again bool, err error) {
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

// whenReady calls send each time that the agent has looked ready for a moment, until send wants no other try.
// A dialog or a turn may last for any time; anything else counts against the limit.
func whenReady(ctx context.Context, snapshots <-chan agent.Snapshot, id agent.ID, send func(agent.Agent) (again bool, err error)) error {
	var a agent.Agent
	var steady <-chan time.Time
	expired := time.After(firstPromptLimit)
	obstacle := errors.New("it did not get as far as its input box")
	for {
		select {
		case <-ctx.Done():
			return errors.New("perch was ended while it waited")
		case <-expired:
			return obstacle
		case <-steady:
			again, err := send(a)
			if !again {
				return err
			}
			slog.Debug("the first prompt waits", "agent", id, "error", withoutText(action.Send, err))
			obstacle = err
			steady = time.After(2 * steadyFor)
		case list := <-snapshots:
			now, listed := list.Find(id)
			if now.State.Ended() || !listed && a.ID != "" {
				return agent.ErrEnded
			}
			a = now
			switch {
			case a.State == agent.Waiting || a.State == agent.Working:
				expired = nil
			case expired == nil:
				expired = time.After(firstPromptLimit)
			}
			// A running perch of an older version says only that it is idle.
			switch ready := a.Local.FirstPrompt == agent.FirstPromptDue || a.State == agent.Idle; {
			case !ready:
				steady = nil
			case steady == nil:
				steady = time.After(steadyFor)
			}
		}
	}
}
