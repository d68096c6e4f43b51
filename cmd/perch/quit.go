package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"perch/core/api/control"
	"perch/core/sys/proc"
)

func quitCommand() *cobra.Command {
	return &cobra.Command{
		Use: "quit", Short: "Stop the running perch; agents keep running", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			client, err := control.Dial(a.address)
			if errors.Is(err, control.ErrNotRunning) {
				fmt.Fprintln(a.out, "perch is not running.")
				return nil
			}
			if err != nil {
				return err
			}
			defer client.Close()
			if err := a.stop(client); err != nil {
				return err
			}
			fmt.Fprintln(a.out, "perch has quit. Agents keep running.")
			return nil
		}),
	}
}

// stop returns once the running perch has exited, so that another can start at once.
func (a *app) stop(client *control.Client) error {
	const patience = 10 * time.Second
	running, findErr := a.table.Get(client.PID)
	if err := client.Quit(); err != nil || findErr != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(a.ctx, patience)
	defer cancel()
	if !proc.AwaitExit(ctx, running.Ref) {
		return fmt.Errorf("perch (pid %d) was asked to quit, and is still running", client.PID)
	}
	return nil
}
