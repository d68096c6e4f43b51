package main

import (
	"errors"

	"github.com/spf13/cobra"

	"perch/core/act"
)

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
