package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/harness"
)

func peekCommand() *cobra.Command {
	var plain, report bool
	cmd := agentCommand("peek", "Print an agent's screen", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		screen, err := a.peeker().Peek(a.ctx, target)
		if err != nil {
			return cannot("peek at", target, err)
		}
		if report {
			_, err = fmt.Fprintf(a.out, "%s %s, %s in %s, perch %s\n%s",
				target.Harness, cmp.Or(target.Local.Version, "(version unknown)"), target.State, target.Place.Kind, version(), act.Mask(screen.Styled()))
			return err
		}
		render := screen.Styled
		if plain || os.Getenv("NO_COLOR") != "" {
			render = screen.Text
		}
		_, err = fmt.Fprint(a.out, render())
		return err
	})
	cmd.Flags().BoolVar(&plain, "plain", false, "leave out colours, as NO_COLOR does")
	cmd.Flags().BoolVar(&report, "report", false, "for a bug report: name the program's version, and put an x for each letter of your text")
	return cmd
}

func (a *app) peeker() act.Peeker {
	return act.Peeker{
		Table: a.table, Muxes: a.muxes, Remote: a.far(),
		Replayers: partsByName(a, func(p harness.Program) harness.Replayer { return p.Replayer }),
	}
}
