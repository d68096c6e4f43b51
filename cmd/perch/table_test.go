package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/agent"
)

func someAgents(now time.Time) agent.Snapshot {
	return agent.Snapshot{Agents: []agent.Agent{
		{
			ID: "k3f9x2md", Name: "api-5b", Title: "Hello", Request: "Fix the flaky login test", State: agent.Waiting, Since: now.Add(-3 * time.Minute),
			Detail: "Bash: go test ./...", Cwd: "/src/api", Branch: "fix/login", Window: "tests", Place: agent.Place{Kind: "tmux", Target: "work:%3"},
		},
		{
			ID: "7498z9sb", Name: "文档", State: agent.Done, Since: now, Cwd: "/src/docs", Place: agent.Place{Kind: agent.PlaceTerminal},
			Detail: "Done.", Receipt: agent.Receipt{Files: 4, Added: 120, Removed: 30}, Usage: agent.Usage{Model: "opus"},
		},
	}}
}

func TestTheTableOnScreensAndInAPipe(t *testing.T) {
	now := time.Now()
	for width, want := range map[int]string{
		0: `
ID        STATE    AGE  NAME    PLACE         TASK                      FOLDER  BRANCH     WINDOW  USAGE  DETAIL
k3f9x2md  waiting  3m   api-5b  tmux work:%3  Fix the flaky login test  api     fix/login  tests          Bash: go test ./...
7498z9sb  done     0s   文档    terminal                                docs                       opus   4 files  +120 −30 · Done.
`,
		75: `
STATE    AGE  NAME    TASK                      FOLDER  BRANCH     WINDOW
waiting  3m   api-5b  Fix the flaky login test  api     fix/login  tests
  Bash: go test ./...
done     0s   文档                              docs
  4 files  +120 −30 · Done.
`,
		40: `
STATE    AGE  NAME    FOLDER  BRANCH
waiting  3m   api-5b  api     fix/login
  Fix the flaky login test · tests
  Bash: go test ./...
done     0s   文档    docs
  4 files  +120 −30 · Done.
`,
	} {
		if got := "\n" + renderTable(someAgents(now), now, display{width: width}); got != want {
			t.Errorf("at width %d:%s", width, got)
		}
	}
}

func TestTheTableFitsEveryScreenAndLosesNoFact(t *testing.T) {
	now, long := time.Now(), strings.Repeat("長", 100)
	list := someAgents(now)
	list.Agents = append(list.Agents, agent.Agent{
		ID: "long", Name: long, Title: long + ".", Repo: long, Branch: long, Window: long, Machine: long, Account: long, Detail: long, Muted: true,
	})
	for width := 40; width <= 250; width += 3 {
		table := renderTable(list, now, display{width: width})
		tooWide := slices.ContainsFunc(strings.Split(table, "\n"), func(line string) bool { return ansi.StringWidth(line) > width })
		lacks := slices.ContainsFunc([]string{"api-5b", "Fix the flaky login", "fix/login", "tests", "go test ./...", "docs", "+120", "muted"},
			func(fact string) bool { return !strings.Contains(table, fact) })
		if tooWide || lacks {
			t.Fatalf("at width %d:\n%s", width, table)
		}
	}
}

func TestCompletionOffersOnlyWordsThatMeanTheAgent(t *testing.T) {
	list := agent.Snapshot{Agents: []agent.Agent{
		{ID: "x1", Name: "login", Cwd: "/src/api"}, {ID: "x2", Name: "$(rm)", Cwd: "/src/shop"}, {ID: "x3", Name: "web", Cwd: "/src/shop"},
		{ID: "x4@box", Name: "web", Machine: "box"},
	}}
	if got := strings.Fields(strings.Join(completions(list), " ")); !slices.Equal(got, []string{"login", "api", "x2", "x3", "web@box"}) {
		t.Errorf("got %q", got)
	}
}

func TestAListOfHiddenAgentsDoesNotSayThatNoneRuns(t *testing.T) {
	var out strings.Builder
	young := agent.Snapshot{Agents: []agent.Agent{{ID: "k3f9x2md", State: agent.Idle, Group: agent.GroupIdle, Hidden: true}}}
	if err := new(listFormat).print(&out, young, display{}); err != nil || !strings.Contains(out.String(), "--all adds 1 hidden one") {
		t.Errorf("%q: %v", out.String(), err)
	}
}
