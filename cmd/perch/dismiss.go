package main

import (
	"github.com/spf13/cobra"

	"perch/core/agent"
)

func dismissCommand() *cobra.Command {
	return agentCommand("dismiss", "Mark an agent's outcome as seen, without going to it", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if target.State == agent.Waiting && (target.PID != 0 || target.Remote() && !target.Local.Remote.Dormant) {
			a.say(target.Name + " is waiting, and stays under Needs you until it is answered.")
		}
		return a.actor.Dismiss(target)
	})
}
