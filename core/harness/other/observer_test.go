package other

import (
	"os"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/config"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func start(table *proctest.Table, pid, parent int, name, command string) proc.Process {
	return table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: pid}, Parent: parent, Name: name, TTY: "a"}, Args: strings.Fields(command)})
}

func none() []config.Program { return nil }

func TestShippedProgramsAreKnownByTheirCommandLines(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/bin/python3.12 /home/user/.local/bin/aider --yes": "aider",
		"python -m aider":                          "aider",
		"node --no-warnings /usr/bin/amp":          "amp",
		"cursor-agent /opt/cursor-agent/index.js":  "cursor",
		"agent /home/user/cursor-agent/1/index.js": "cursor",
		"goose session --resume":                   "goose",
		`C:\bin\Crush.exe`:                         "crush",
		"agent --serve":                            "",
		"goose postgres up":                        "",
		"vim aider":                                "",
		"sh -c aider":                              "",
		"node build.js amp":                        "",
	} {
		table := &proctest.Table{}
		if got, _ := match(table, shipped(), start(table, 1, 0, "x", command)); got.Name != want {
			t.Errorf("%s: got %q, want %q", command, got.Name, want)
		}
	}
}

func TestShippedPatternsReadTheRealScreensAndTitles(t *testing.T) {
	for _, c := range []struct {
		program, screen, title string
		want                   agent.State
	}{
		{"crush", "crush-idle", "", agent.Idle},
		{"crush", "crush-working", "", agent.Working},
		{"crush", "crush-run", "", agent.Waiting},
		{"aider", "crush-idle", "aider", agent.Unknown},
	} {
		table, now := &proctest.Table{}, time.Now()
		p, o := start(table, 1, 0, c.program, c.program), newObserver(table, none)
		o.Observe(harness.News{Now: now, Started: []proc.Process{p}})
		screen, err := os.ReadFile("testdata/" + c.screen + ".txt")
		got := o.Observe(harness.News{
			Now: now, Screens: map[proc.Ref]harness.Screen{p.Ref: {Readable: err == nil, Text: string(screen)}},
			Titles: map[proc.Ref]harness.Title{p.Ref: {Readable: c.title != "", Text: c.title, At: now}},
		})
		if len(got.Sightings) != 1 || got.Sightings[0].State != c.want || got.Unsettled {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAProgramAndItsChildrenAreOneRow(t *testing.T) {
	table := &proctest.Table{}
	all := []proc.Process{start(table, 1, 0, "node", "node /bin/amp"), start(table, 2, 1, "sh", "sh run"), start(table, 3, 2, "amp", "amp")}
	if got := newObserver(table, none).Observe(harness.News{Started: all}).Sightings; len(got) != 1 || got[0].PID != 1 {
		t.Errorf("got %+v", got)
	}
}
