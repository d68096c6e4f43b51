// Package steer is the one gate for every write to an agent. It fails closed: it types only while
// the agent's process, its state and its screen are all what the write expects.
// It knows no agent program and no multiplexer by name.
package steer

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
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
	List func(ctx context.Context) (agent.Snapshot, error)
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

var errEnded = errors.New("it has ended")

// write runs body as the only writer to an agent. Whatever goes wrong before the first byte is a refusal.
func (g Gate) write(ctx context.Context, a agent.Agent, body func(*hold) error) error {
	h := g.hold(a)
	defer h.close()
	return h.verdict(ctx, h.alone(ctx, body))
}

// alone runs body while no other perch writes to the agent.
func (h *hold) alone(ctx context.Context, body func(*hold) error) error {
	unlock, err := h.lock(ctx, h.agent.ID)
	if err != nil {
		return err
	}
	defer unlock()
	defer h.unreserve()
	return body(h)
}

// ToOpen is the cure for whatever perch cannot do from outside.
func ToOpen(a agent.Agent, why string) error {
	return fmt.Errorf("%s; `perch open %s` goes to it", why, a.ID)
}
