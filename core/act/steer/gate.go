// Package steer is the one gate for every write to an agent. It fails closed: it types only while
// the agent's process, its state and its screen are all what the write expects.
// It knows no agent program and no multiplexer by name.
package steer

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Gate is the parts that a write needs. It is safe for concurrent use.
type Gate struct {
	Table  proc.Table
	Muxes  mux.Set
	Runner Runner
	// Programs holds the abilities of each agent program, by harness name.
	Programs map[string]harness.Steering
	// List reads the agents' own records afresh. For a write, it must not answer from an earlier snapshot.
	// Subject is the pid of the agent that it is wanted for, whose screen is read even in a crowd.
	List func(ctx context.Context, subject int) (agent.Snapshot, error)
	// LockFolder returns a private folder that is the same for every perch process of the user.
	LockFolder func() (string, error)
	// Notice, if set, is told why a write is taking long.
	Notice func(message string)
}

// Runner starts a program's own commands for its background jobs.
type Runner interface {
	Output(ctx context.Context, c run.Command) ([]byte, error)
	Prepare(ctx context.Context, c run.Command) (*exec.Cmd, error)
}

// write runs body as the only writer to an agent. Whatever goes wrong before the first byte is a refusal.
func (g Gate) write(ctx context.Context, a agent.Agent, body func(*writer) error) error {
	w := g.writerFor(a)
	defer w.close()
	if a.Local.Behind != "" {
		return w.asRefusal(ctx, behind(a))
	}
	return w.asRefusal(ctx, w.locked(ctx, body))
}

// locked runs body while no other perch writes to the agent.
func (w *writer) locked(ctx context.Context, body func(*writer) error) error {
	unlock, err := w.lock(ctx, w.agent.ID)
	if err != nil {
		return err
	}
	defer unlock()
	defer w.unreserve()
	return body(w)
}

// ToOpen is the cure for whatever perch cannot do from outside.
func ToOpen(a agent.Agent, why string) error {
	return fmt.Errorf("%s; `perch open %s` goes to it", why, a.ID)
}

// lockWait allows for a queue of writers, each of which may wait for a slow screen.
const lockWait = 30 * time.Second

// lock serialises the writes to one agent, across processes.
func (g Gate) lock(ctx context.Context, id agent.ID) (unlock func(), err error) {
	dir, err := g.LockFolder()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	unlock, err = files.Hold(ctx, filepath.Join(dir, string(id)+".lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("another perch is still writing to it")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take its lock: %w", err)
	}
	return unlock, nil
}
