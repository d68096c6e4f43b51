package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"perch/core/agent"
)

func interruptCommand() *cobra.Command {
	return writeCommand("interrupt", "Stop an agent's turn, and leave its session open", func(a *app, list agent.Snapshot, target agent.Agent) error {
		withdrawn, err := a.steerer().Interrupt(a.ctx, list, target)
		if err != nil {
			return cannot("interrupt", target, err)
		}
		fmt.Fprintf(a.out, "Interrupted %s.\n", target.Name)
		if withdrawn != "" {
			fmt.Fprint(a.out, "It had not begun to reply, so this message was withdrawn:\n", indented(withdrawn))
		}
		a.catchUp(target)
		return nil
	})
}
