package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
)

func tidyCommands() commandGroup {
	return commandGroup{"Keep the list in order", []*cobra.Command{
		dismissCommand(), muteCommand(), unmuteCommand(), forgetCommand(),
	}}
}

func dismissCommand() *cobra.Command {
	return agentCommand("dismiss", "Mark an agent's outcome as seen, without going to it", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if target.State == agent.Waiting && (target.PID != 0 || target.Remote() && !target.Local.Remote.Dormant) {
			a.say(target.Name + " is waiting, and stays under Needs you until it is answered.")
		}
		return a.actor.Dismiss(target)
	})
}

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

func forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "forget AGENT...", Short: "Take agents that have ended off the list, with all that perch keeps of them",
		Args:              func(cmd *cobra.Command, args []string) error { return takes("AGENT")(cmd, args[:min(len(args), 1)]) },
		ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) error {
			list, failures := a.list()
			if failures != nil {
				return failures
			}
			for _, query := range args {
				target, err := act.ResolveWhole(list, query)
				if err == nil {
					note, failure := a.actor.Forget(target)
					a.say(note)
					if failure == nil {
						a.leftovers().Of(target.ID)
					}
					err = cannot("forget", target, failure)
				}
				failures = errors.Join(failures, err)
			}
			return failures
		}),
	}
}
