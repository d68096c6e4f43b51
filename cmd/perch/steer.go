package main

import (
	"context"
	"os"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/harness/claude"
	"perch/core/steer"
	"perch/core/watch"
)

// programs is what each agent program offers to the gate.
func (a *app) programs() map[string]steer.Program {
	jobs := claude.Jobs{Table: a.table, UserHome: a.home}
	return map[string]steer.Program{
		claude.Name: {Jobs: jobs, Replayer: claude.Replayer{Table: a.table, Runner: a.runner}},
	}
}

// steerer acts for this process, and so for any agent that it runs under. A server of others' requests clears Caller.
func (a *app) steerer() act.Steerer {
	return act.Steerer{Caller: os.Getpid(), Gate: steer.Gate{
		Table: a.table, Muxes: a.muxes, Runner: a.runner, Programs: a.programs(),
		List: a.freshList, LockFolder: a.address.SharedFolder,
	}}
}

// freshList reads the agents' records itself, since a running perch may not have heard of the latest change.
func (a *app) freshList(ctx context.Context) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	config := a.watchConfig()
	config.Looking = nil
	watcher := watch.New(config)
	a.running.Go(func() { watcher.Run(ctx) })
	return first(ctx, watcher.Subscribe(ctx))
}
