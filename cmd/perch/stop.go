package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"perch/core/act/steer"
	"perch/core/agent"
)

func stopCommand() *cobra.Command {
	var force bool
	cmd := writeCommand("stop", "End an agent: gracefully, then by force", func(a *app, list agent.Snapshot, target agent.Agent) error {
		grace := steer.DefaultGrace
		if force {
			grace = 0
		}
		forced, err := a.steerer().Stop(a.ctx, list, target, grace)
		switch {
		case err != nil:
			return cannot("stop", target, err)
		case forced:
			fmt.Fprintf(a.out, "Stopped %s by force.\n", target.Name)
		default:
			fmt.Fprintf(a.out, "Stopped %s.\n", target.Name)
		}
		a.catchUp(target)
		return nil
	})
	cmd.Flags().BoolVar(&force, "force", false, fmt.Sprintf("kill it at once, without its %s to end by itself", steer.DefaultGrace))
	return cmd
}
