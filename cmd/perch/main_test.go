package main

import (
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
)

func TestTheTableFitsItsScreen(t *testing.T) {
	now := time.Now()
	list := agent.Snapshot{
		Agents: []agent.Agent{
			{
				ID: "k3f9x2md", Name: "api", Title: "Fix the flaky login test", State: agent.Waiting, Since: now.Add(-3 * time.Minute),
				Detail: "Bash: go test ./... -run TestLogin -count 20", Cwd: "/src/api", Place: agent.Place{Kind: "tmux", Target: "work:%3"},
			},
			{ID: "7498z9sb", Name: "文档", State: agent.Idle, Since: now, Place: agent.Place{Kind: agent.PlaceTerminal}},
		},
		Problems: []agent.Problem{{Source: "tmux", Message: "no answer in time"}},
	}
	for width, want := range map[int]string{
		0: `ID        STATE    AGE  NAME  PLACE         TASK                      FOLDER  DETAIL
k3f9x2md  waiting  3m   api   tmux work:%3  Fix the flaky login test  api     Bash: go test ./... -run TestLogin -count 20
7498z9sb  idle     0s   文档  terminal
Problem with tmux: no answer in time
`,
		80: `ID        STATE    AGE  NAME  PLACE         FOLDER  DETAIL
k3f9x2md  waiting  3m   api   tmux work:%3  api     Bash: go test ./... -run Te…
7498z9sb  idle     0s   文档  terminal
Problem with tmux: no answer in time
`,
	} {
		if got := renderTable(list, now, display{width: width}); got != want {
			t.Errorf("at width %d:\n%s", width, got)
		}
	}
}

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
