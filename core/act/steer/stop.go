package steer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// DefaultGrace is how long an agent gets to end by itself.
const DefaultGrace = 5 * time.Second

// Stop ends an agent: by asking, and by force once the grace is over. With no grace it does not ask.
func (g Gate) Stop(ctx context.Context, a agent.Agent, grace time.Duration) (forced bool, err error) {
	return g.stop(ctx, a, grace, func(*writer) error { return nil })
}

func (g Gate) stop(ctx context.Context, a agent.Agent, grace time.Duration, check func(*writer) error) (forced bool, err error) {
	err = g.write(ctx, a, func(w *writer) error {
		if err := w.refresh(ctx); err != nil {
			return err
		}
		if err := check(w); err != nil {
			return err
		}
		if err := w.requireOwnProcess(ctx); err != nil {
			return err
		}
		if a.Local.Job != nil {
			// A killed worker would be started again, so the job is told in any case.
			if err := w.stopJob(ctx); err != nil || a.PID == 0 {
				return err
			}
		} else if p, err := proc.Find(w.Table, w.ref()); err != nil || !p.Mine {
			return agent.ErrEnded
		} else {
			w.endTurns(ctx)
			if grace > 0 {
				if err := w.requireNoWorkLeft(ctx); err != nil {
					return err
				}
				w.askToEnd(ctx)
			}
		}
		w.typed = true
		w.progress = "it has been asked to end"
		if w.endsWithin(ctx, grace) || ctx.Err() != nil {
			return ctx.Err()
		}
		forced = true
		if err := w.signal(os.Kill); !w.endsWithin(ctx, effectWait) {
			return errors.Join(fmt.Errorf("process %d has not ended", a.PID), err)
		}
		return nil
	})
	return forced, err
}

// requireOwnProcess refuses one of several conversations that an editor runs in one server.
func (w *writer) requireOwnProcess(ctx context.Context) error {
	if w.agent.Place.Kind != agent.PlaceApp {
		return nil
	}
	list, err := w.List(ctx, w.agent.PID)
	shares := func(other agent.Agent) bool {
		return other.ID != w.agent.ID && other.PID == w.agent.PID && !other.State.Ended()
	}
	if w.agent.Local.Server || slices.ContainsFunc(list.Agents, shares) {
		return agent.Refuse("its editor may run other conversations in the same process; stop it there")
	}
	return err
}

func (w *writer) stopJob(ctx context.Context) error {
	if w.program.Stopper == nil {
		return ToOpen(w.agent, "perch cannot stop the jobs of "+w.agent.Harness)
	}
	command := w.program.Stopper.Stop(w.agent)
	command.Timeout = attachWait
	w.typed = true
	w.progress = "the job may have been stopped"
	_, err := w.Runner.Output(ctx, command)
	return err
}

// endTurns interrupts a turn that would outlive its program, and those that queued messages then begin.
func (w *writer) endTurns(ctx context.Context) {
	const mostTurns = 5
	if !w.keys.TurnOutlives || !w.midTurn() || w.findTerminal(ctx) != nil {
		return
	}
	for i := 0; i < mostTurns && w.midTurn(); i++ {
		view, err := w.turnToInterrupt(ctx)
		if err != nil || w.interrupt(ctx, view) != nil {
			return
		}
	}
}

// requireNoWorkLeft refuses an agent whose work would go on without it. The list trails the end of a turn, so that gets a moment.
func (w *writer) requireNoWorkLeft(ctx context.Context) error {
	for began := time.Now(); w.agent.Local.WorkOutlives && w.midTurn(); {
		if time.Since(began) > drawWait {
			return agent.Refuse("its work would go on in its background server, and perch cannot interrupt it; "+
				"end it there with `perch open %s`, or close only its terminal with --force", w.agent.ID)
		}
		if err := errors.Join(sleep(ctx, 4*pollEvery), w.refresh(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) askToEnd(ctx context.Context) {
	if w.keys.Quit != "" && w.findTerminal(ctx) == nil {
		quit := delivery{writer: w, text: w.keys.Quit, command: true}
		err := quit.attempt(ctx)
		w.unreserve()
		if err == nil {
			return
		}
	}
	// Where there is no such signal, the grace passes and force follows.
	_ = w.signal(syscall.SIGTERM)
	_ = w.signal(resume)
}

// signal takes its handle before the check, so that where the system has handles a recycled pid gets nothing.
func (w *writer) signal(sig os.Signal) error {
	process, err := os.FindProcess(w.agent.PID)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	if _, err := proc.Find(w.Table, w.ref()); err != nil {
		return err
	}
	return process.Signal(sig)
}

func (w *writer) endsWithin(ctx context.Context, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); ; {
		if _, err := proc.Find(w.Table, w.ref()); errors.Is(err, proc.ErrGone) {
			return true
		}
		if time.Now().After(deadline) || sleep(ctx, pollEvery) != nil {
			return false
		}
	}
}

// AtRest refuses an agent that is not known to be between two turns.
func AtRest(a agent.Agent) error {
	if a.Pending.On != "" {
		return agent.Refuse("it has work pending (%s), which would be lost; wait for it", a.Pending.Describe(time.Now()))
	}
	switch a.State {
	case agent.Working:
		return agent.Refuse("it is in the middle of a turn; wait for it, or end the turn with `perch interrupt %s`", a.ID)
	case agent.Waiting:
		return agent.Refuse("it is waiting for an answer; `perch open %s` goes to it", a.ID)
	case agent.Unknown:
		return agent.Refuse("perch cannot tell whether it is in the middle of a turn")
	}
	return nil
}

// SeesBox reports whether the gate could look for a draft in an agent's input box. It types nothing.
func (g Gate) SeesBox(ctx context.Context, a agent.Agent) bool {
	w := g.writerFor(a)
	defer w.close()
	return w.findTerminal(ctx) == nil
}

// AwaitDrawn returns once a new process shows its box or a prompt, or when that cannot be seen. It types nothing.
func (g Gate) AwaitDrawn(ctx context.Context, a agent.Agent) {
	w := g.writerFor(a)
	defer w.close()
	if a.Local.Job == nil && w.findTerminal(ctx) == nil {
		_, _, _ = w.await(ctx, harness.StartGrace, known) // a write looks for itself
	}
}

// StopAtRest is Stop for an agent whose conversation is to continue elsewhere: it refuses where work or a draft would be lost.
// Only with unseen, the person's word that the box has nothing to keep, does it do without a look.
func (g Gate) StopAtRest(ctx context.Context, a agent.Agent, unseen bool) error {
	_, err := g.stop(ctx, a, DefaultGrace, func(w *writer) error {
		hidden := w.findTerminal(ctx)
		if hidden != nil && !unseen {
			return fmt.Errorf("perch cannot look for a draft in its input box: %w", hidden)
		}
		if hidden == nil {
			view, _, err := w.await(ctx, drawWait, isSettled)
			if err := cmp.Or(err, w.requireEmptyBox(view)); err != nil {
				return cmp.Or(AtRest(w.agent), err)
			}
		}
		if w.agent.SessionID != a.SessionID {
			return errors.New("it has moved on to another conversation; try again")
		}
		return AtRest(w.agent)
	})
	return err
}
