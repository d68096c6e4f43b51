package steer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// DefaultGrace is how long an agent gets to end by itself.
const DefaultGrace = 5 * time.Second

// Stop ends an agent: by asking, and by force once the grace is over. With no grace it does not ask.
func (g Gate) Stop(ctx context.Context, a agent.Agent, grace time.Duration) (forced bool, err error) {
	return g.stop(ctx, a, grace, func(*hold) error { return nil })
}

func (g Gate) stop(ctx context.Context, a agent.Agent, grace time.Duration, check func(*hold) error) (forced bool, err error) {
	err = g.write(ctx, a, func(h *hold) error {
		if err := h.refresh(ctx); err != nil {
			return err
		}
		if err := check(h); err != nil {
			return err
		}
		if a.Local.Job != nil {
			// A killed worker would be started again, so the job is told in any case.
			if err := h.stopJob(ctx); err != nil || a.PID == 0 {
				return err
			}
		} else if p, err := proc.Find(h.Table, h.ref()); err != nil || !p.Mine {
			return errEnded
		} else if grace > 0 {
			h.askToEnd(ctx)
		}
		h.typed, h.progress = true, "it has been asked to end"
		if h.endsWithin(ctx, grace) || ctx.Err() != nil {
			return ctx.Err()
		}
		forced = true
		if err := h.signal(os.Kill); !h.endsWithin(ctx, effectWait) {
			return errors.Join(fmt.Errorf("process %d has not ended", a.PID), err)
		}
		return nil
	})
	return forced, err
}

func (h *hold) stopJob(ctx context.Context) error {
	if h.program.Stopper == nil {
		return ToOpen(h.agent, "perch cannot stop the jobs of "+h.agent.Harness)
	}
	command := h.program.Stopper.Stop(h.agent)
	command.Timeout, h.typed, h.progress = attachWait, true, "the job may have been stopped"
	_, err := h.Runner.Output(ctx, command)
	return err
}

func (h *hold) askToEnd(ctx context.Context) {
	if h.keys.Quit != "" && h.reach(ctx) == nil {
		quit := delivery{hold: h, text: h.keys.Quit, command: true}
		err := quit.attempt(ctx)
		h.unreserve()
		if err == nil {
			return
		}
	}
	// Where there is no such signal, the grace passes and force follows.
	_ = h.signal(syscall.SIGTERM)
	_ = h.signal(resume)
}

// signal takes its handle before the check, so that where the system has handles a recycled pid gets nothing.
func (h *hold) signal(sig os.Signal) error {
	process, err := os.FindProcess(h.agent.PID)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	if _, err := proc.Find(h.Table, h.ref()); err != nil {
		return err
	}
	return process.Signal(sig)
}

func (h *hold) endsWithin(ctx context.Context, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); ; {
		if _, err := proc.Find(h.Table, h.ref()); errors.Is(err, proc.ErrGone) {
			return true
		}
		if time.Now().After(deadline) || sleep(ctx, pollEvery) != nil {
			return false
		}
	}
}
