package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"perch/core/act"
)

func nextCommand() *cobra.Command {
	return &cobra.Command{
		Use: "next", Short: "Go to the next agent that waits, has failed or has finished", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			list, err := a.list()
			if err != nil {
				return err
			}
			target, note, err := a.actor.Next(a.ctx, list)
			switch {
			case errors.Is(err, act.ErrNobody):
				fmt.Fprintln(a.out, "No agent needs you.")
			case err != nil:
				return cannot("open", target, err)
			default:
				fmt.Fprintln(a.out, describe(target))
				a.say(note)
			}
			return nil
		}),
	}
}
