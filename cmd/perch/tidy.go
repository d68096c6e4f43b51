package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/agent/action"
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

func setMuted(muted bool, outcome string) agentBody {
	return func(a *app, list agent.Snapshot, target agent.Agent) error {
		if _, err := a.actor.Do(a.ctx, list, target, action.Request{Op: action.Mute, Muted: muted}); err != nil {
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
			list, err := a.list()
			if err != nil {
				return err
			}
			for _, query := range args {
				err = errors.Join(err, a.forget(list, query))
			}
			return err
		}),
	}
}

func (a *app) forget(list agent.Snapshot, query string) error {
	target, err := act.ResolveWhole(list, query)
	if err != nil {
		return err
	}
	result, err := a.actor.Do(a.ctx, list, target, action.Request{Op: action.Forget})
	a.say(result.Text)
	return cannot("forget", target, err)
}
