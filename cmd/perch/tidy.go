package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/agent/action"
)

func tidyCommands() commandGroup {
	return commandGroup{"Keep the list in order", []*cobra.Command{
		dismissCommand(), keepCommand(), snoozeCommand(), unsnoozeCommand(), muteCommand(), unmuteCommand(),
		pauseCommand(), unpauseCommand(), renameCommand(), forgetCommand(),
	}}
}

func dismissCommand() *cobra.Command {
	return agentCommand("dismiss", "Take an agent off those to deal with, without going to it", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if target.AtPrompt() {
			a.say(target.Name + " is waiting, and stays under Needs you until it is answered.")
		}
		return a.actor.Dismiss(target)
	})
}

func keepCommand() *cobra.Command {
	return agentCommand("keep", "Keep an agent among those to deal with, until you dismiss it", func(a *app, list agent.Snapshot, target agent.Agent) error {
		if target.Muted || target.Hidden {
			a.say(target.Name + " is muted or hidden, and is not counted for as long as it is.")
		}
		return marking(action.Request{Op: action.Keep}, "is kept until you dismiss it.")(a, list, target)
	})
}

func snoozeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "snooze AGENT [LENGTH]", Short: "Silence an agent and leave it out of the count, for ten minutes or as long as you say",
		Example: "  perch snooze api 1h", Args: takesLength("AGENT"), ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) error {
			length, err := lengthIn(args[1:], action.DefaultSnooze)
			if err != nil {
				return err
			}
			list, target, err := a.resolve(args[0], act.Resolve)
			if err != nil {
				return err
			}
			return marking(action.Request{Op: action.Snooze, For: length}, "is snoozed "+until(length)+".")(a, list, target)
		}),
	}
}

func unsnoozeCommand() *cobra.Command {
	return agentCommand("unsnooze", "End an agent's snooze", marking(action.Request{Op: action.Unsnooze}, "is not snoozed."))
}

func muteCommand() *cobra.Command {
	return agentCommand("mute", "Keep an agent listed, but stop its notifications",
		marking(action.Request{Op: action.Mute, Muted: true}, "is muted: no notifications, and `perch next` skips it."))
}

func unmuteCommand() *cobra.Command {
	return agentCommand("unmute", "Let an agent notify again, even if a rule mutes it", marking(action.Request{Op: action.Mute}, "is not muted."))
}

// marking is the body of a command that makes one request and prints its outcome.
func marking(r action.Request, outcome string) agentBody {
	return func(a *app, list agent.Snapshot, target agent.Agent) error {
		if _, err := a.actor.Do(a.ctx, list, target, r); err != nil {
			return err
		}
		fmt.Fprintln(a.out, target.Name, outcome)
		return nil
	}
}

func pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pause [LENGTH]", Short: "Hold back all notifications, until `perch unpause` or for as long as you say",
		Example: "  perch pause 1h", Args: takesLength(), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withApp(func(a *app, args []string) error {
			length, err := lengthIn(args, 0)
			if err != nil {
				return err
			}
			if err := a.actor.Pause(length); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Notifications are paused %s.\n", until(length))
			return nil
		}),
	}
}

func unpauseCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unpause", Short: "End a pause of notifications", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			if err := a.actor.Unpause(); err != nil {
				return err
			}
			fmt.Fprintln(a.out, "Notifications are not paused.")
			return nil
		}),
	}
}

// takesLength is takes, with room for a length of time at the end.
func takesLength(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > len(names) {
			return takes(append(names, "LENGTH")...)(cmd, args)
		}
		return takes(names...)(cmd, args)
	}
}

// lengthIn takes no bare number, which could as well be minutes as seconds.
func lengthIn(args []string, otherwise time.Duration) (time.Duration, error) {
	if len(args) == 0 {
		return otherwise, nil
	}
	length, err := time.ParseDuration(args[0])
	if err != nil || length <= 0 || length > action.LongestSnooze {
		return 0, usageError{fmt.Errorf("%q is not a length of time up to 720h; write it like 90s, 10m or 1h30m", args[0])}
	}
	return length, nil
}

func until(length time.Duration) string {
	if length == 0 {
		return "until you run `perch unpause`"
	}
	now := time.Now()
	return "until " + agent.Clock(now.Add(length), now)
}

func renameCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rename AGENT NAME", Short: "Give an agent a name of your own", Example: "  perch rename api-5b login",
		Args: takes("AGENT", "NAME"), ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) error {
			name := args[1]
			if err := agent.CheckName(name); err != nil {
				return usageError{err}
			}
			list, target, err := a.resolve(args[0], act.ResolveWhole)
			if err != nil {
				return err
			}
			if _, err := a.actor.Do(a.ctx, list, target, action.Request{Op: action.Rename, Text: []byte(name)}); err != nil {
				return cannot("rename", target, err)
			}
			a.actor.AwaitName(a.ctx, target, name)
			_, err = fmt.Fprintf(a.out, "%s is now %s.\n", target.Name, name)
			return err
		}),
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
	target, err := a.resolveWithPast(list, query)
	if err != nil {
		return err
	}
	result, err := a.actor.Do(a.ctx, list, target, action.Request{Op: action.Forget})
	a.say(result.Text)
	return cannot("forget", target, err)
}
