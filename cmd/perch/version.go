package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const release = "0.1.0"

func version() string { return release }

// build is the version with its commit, such as 0.1.0+388f10a, if Go recorded one. Semantic versions ignore what follows the plus.
func build() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return release
	}
	return withCommit(release, info.Settings)
}

func withCommit(version string, settings []debug.BuildSetting) string {
	var commit, modified string
	for _, s := range settings {
		switch {
		case s.Key == "vcs.revision":
			commit = fmt.Sprintf("+%.7s", s.Value)
		case s.Key == "vcs.modified" && s.Value == "true":
			modified = ".modified"
		}
	}
	return version + commit + modified
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print perch's version, and the commit that it was built from", Args: takes(),
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "perch", build()) },
	}
}
