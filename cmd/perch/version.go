package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

const release = "0.1.0"

func version() string { return release }

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print perch's version", Args: takes(),
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "perch", version()) },
	}
}
