package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act/start"
	"perch/core/agent"
)

func resumeCommand() *cobra.Command {
	var place agent.PlaceKind
	cmd := writeCommand("resume", "Continue the conversation of an owned agent that has ended", func(a *app, list agent.Snapshot, target agent.Agent) error {
		_, row, err := a.starter(os.Environ()).Resume(a.ctx, list, target, place)
		if _, invalid := errors.AsType[start.Invalid](err); invalid {
			return usageError{err}
		} else if err != nil {
			return cannot("resume", target, err)
		}
		_, err = fmt.Fprintf(a.out, "Resumed %s in %s; `perch open %s` goes to it.\n", target.Name, row.Place, target.ID)
		return err
	})
	cmd.Flags().StringVar((*string)(&place), "in", "", "the `PLACE`: "+placeChoices()+" (default: where it last ran)")
	return cmd
}
