package main

import (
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
