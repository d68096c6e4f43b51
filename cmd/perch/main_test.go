package main

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestTheVersionNamesItsCommit(t *testing.T) {
	revision := debug.BuildSetting{Key: "vcs.revision", Value: "388f10a5c0ffee"}
	for want, settings := range map[string][]debug.BuildSetting{
		"1.2.3":                  nil,
		"1.2.3+388f10a":          {revision, {Key: "vcs.modified", Value: "false"}},
		"1.2.3+388f10a.modified": {revision, {Key: "vcs.modified", Value: "true"}},
	} {
		if got := withCommit("1.2.3", settings); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHelpHasEveryCommandUnderAHeading(t *testing.T) {
	var help strings.Builder
	root := rootCommand()
	root.SetOut(&help)
	root.SetArgs([]string{"--help"})
	if err := root.Execute(); err != nil || !root.AllChildCommandsHaveGroup() || !strings.Contains(help.String(), "Go to an agent:\n  open") {
		t.Errorf("%v:\n%s", err, &help)
	}
}
