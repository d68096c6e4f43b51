package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/steer"
	"perch/core/watch"
)

// steerer acts for this process, and so for any agent that it runs under. A server of others' requests clears Caller.
func (a *app) steerer() act.Steerer {
	return act.Steerer{Caller: os.Getpid(), Far: a.far(), Gate: steer.Gate{
		Table: a.table, Muxes: a.muxes, Runner: a.runner, Programs: partsByName(a, func(p harness.Program) harness.Steering { return p.Steering }),
		List: a.freshList, LockFolder: a.address.SharedFolder,
	}}
}

// freshList reads the agents' records itself, since a running perch may not have heard of the latest change.
func (a *app) freshList(ctx context.Context) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	config := a.watchConfig()
	config.Looking, config.Remotes = nil, nil
	watcher := watch.New(config)
	a.running.Go(func() { watcher.Run(ctx) })
	return first(ctx, watcher.Subscribe(ctx))
}

func (a *app) findWhole(query string) (agent.Snapshot, agent.Agent, error) {
	list, err := a.listFor(query)
	if err != nil {
		return list, agent.Agent{}, err
	}
	target, err := act.ResolveWhole(list, query)
	return list, target, err
}

// catchUp follows a write, so that the next command of a script sees what came of it.
func (a *app) catchUp(before agent.Agent) { act.Feed(a.feed).CatchUp(a.ctx, before) }

// writeCommand is a command that types into or stops one agent.
func writeCommand(name, short string, body func(*app, agent.Snapshot, agent.Agent) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " AGENT", Short: short, Args: takes("AGENT"), ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) error {
			list, target, err := a.findWhole(args[0])
			if err != nil {
				return err
			}
			return body(a, list, target)
		}),
	}
}
