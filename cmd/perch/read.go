package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"perch/core/agent"
)

func readCommand() *cobra.Command {
	var asJSON bool
	var count int
	cmd := agentCommand("read", "Print an agent's recent turns", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if count < 1 {
			return usageError{errors.New("--turns must be 1 or more")}
		}
		turns, err := a.steerer().Read(a.ctx, target, count)
		if err != nil {
			return cannot("read", target, err)
		}
		if asJSON {
			return json.NewEncoder(a.out).Encode(struct {
				Turns []agent.Turn `json:"turns"`
			}{turns})
		}
		if len(turns) == 0 {
			a.say(target.Name + " has no turns yet.")
		}
		for _, turn := range turns {
			fmt.Fprint(a.out, turn.Role, ":\n", indented(turn.Text))
			for _, tool := range turn.Tools {
				fmt.Fprintf(a.out, "  [%s]\n", tool)
			}
		}
		return nil
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().IntVarP(&count, "turns", "n", 10, "how many; a message and its reply are two")
	return cmd
}

// indented sets an agent's text apart, so that none of it passes for a line of perch's own.
func indented(block string) string {
	var out strings.Builder
	for line := range strings.Lines(block) {
		out.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
	}
	return out.String()
}
