package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"perch/core/agent"
)

func muteCommand() *cobra.Command {
	return agentCommand("mute", "Keep an agent listed, but stop its notifications", setMuted(true, "is muted: no notifications, and `perch next` skips it."))
}

func unmuteCommand() *cobra.Command {
	return agentCommand("unmute", "Let an agent notify again, even if a rule mutes it", setMuted(false, "is not muted."))
}

func setMuted(muted bool, outcome string) func(*app, agent.Snapshot, agent.Agent) error {
	return func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if err := a.actor.Mute(target, muted); err != nil {
			return err
		}
		fmt.Fprintln(a.out, target.Name, outcome)
		return nil
	}
}
