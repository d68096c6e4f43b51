package main

import "github.com/spf13/cobra"

func backCommand() *cobra.Command {
	return &cobra.Command{
		Use: "back", Short: "Return to the pane or window that the last jump left", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			note, err := a.actor.Back(a.ctx)
			a.say(note)
			return err
		}),
	}
}
