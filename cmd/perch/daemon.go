package main

import (
	"github.com/spf13/cobra"

	"perch/core/watch"
)

func daemonCommand() *cobra.Command {
	return &cobra.Command{
		Use: "daemon", Short: "Watch and serve the list, with no tray and no notifications", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			return a.reside(false, func(*watch.Watcher) error {
				<-a.ctx.Done()
				return nil
			})
		}),
	}
}
