package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"perch/core/agent"
)

func promptCommand() *cobra.Command {
	var asJSON bool
	cmd := agentCommand("prompt", "Print what an agent asks, its options and its fingerprint", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		prompt, err := a.steerer().Prompt(a.ctx, target)
		if err != nil {
			return cannot("read a prompt of", target, err)
		}
		if asJSON {
			return json.NewEncoder(a.out).Encode(prompt)
		}
		printPrompt(a.out, target, prompt)
		return nil
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printPrompt(out io.Writer, target agent.Agent, prompt agent.Prompt) {
	if prompt.Partial {
		fmt.Fprintln(out, "(Its pane is too small to show all of this.)")
	}
	fmt.Fprint(out, indented(prompt.Text), "\n")
	for _, o := range prompt.Options {
		label := o.Label
		if o.Description != "" {
			label += ": " + o.Description
		}
		switch {
		case o.NeedsText:
			label += " (needs --text)"
		case o.TakesText:
			label += " (--text gives a reason)"
		}
		fmt.Fprintf(out, "%d. %s\n", o.Number, label)
	}
	numbers := "NUMBER"
	if prompt.Multiple {
		numbers += "[,NUMBER]"
	}
	fmt.Fprintf(out, "\nperch answer %s %s --fingerprint %s\n", target.ID, numbers, prompt.Fingerprint)
}
