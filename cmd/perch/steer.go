package main

import (
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/steer"
)

// steerer acts for this process, and so for any agent that it runs under. A server of others' requests clears Caller.
func (a *app) steerer() act.Steerer {
	return act.Steerer{Caller: os.Getpid(), Far: a.far(), Gate: steer.Gate{
		Table: a.table, Muxes: a.muxes, Runner: a.runner, Programs: partsByName(a, func(p harness.Program) harness.Steering { return p.Steering }),
		List: a.freshList, LockFolder: a.address.SharedFolder,
	}}
}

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
