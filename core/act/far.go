package act

import (
	"context"
	"errors"
	"sync"
	"time"

	"perch/core/agent"
	"perch/core/remote"
)

// markLimit is how long another machine gets to store a mark.
const markLimit = 20 * time.Second

// Remote carries a request to the machine that a remote row is from.
type Remote interface {
	Call(ctx context.Context, a agent.Agent, r remote.Request) (remote.Reply, error)
}

// markFar changes a mark on an agent's own machine, so that every desktop that lists it agrees.
func (x Actor) markFar(a agent.Agent, r remote.Request) (note string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), markLimit)
	defer cancel()
	reply, err := x.Remote.Call(ctx, a, r)
	return reply.Text, err
}

// seeFar marks the remote ones among some agents as seen: the machines at once, and on each one agent after another.
func (x Actor) seeFar(agents ...agent.Agent) error {
	byMachine := map[string][]agent.Agent{}
	for _, a := range agents {
		if a.Remote() {
			byMachine[a.Machine] = append(byMachine[a.Machine], a)
		}
	}
	var calls sync.WaitGroup
	failures := make(chan error, len(byMachine))
	for _, rows := range byMachine {
		calls.Go(func() {
			for _, a := range rows {
				if _, err := x.markFar(a, remote.Request{Op: remote.OpSee, Since: a.Since}); err != nil {
					failures <- err
					return
				}
			}
		})
	}
	calls.Wait()
	close(failures)
	var all error
	for err := range failures {
		all = errors.Join(all, err)
	}
	return all
}
