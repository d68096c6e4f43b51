//go:build linux

// Package faults_test holds the stories of what breaks under perch itself: its process, disk, socket, watches and clock.
package faults_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/tests/rig"
)

const (
	stateDir  = rig.Home + "/.local/state/perch"
	stateFile = stateDir + "/state.json"
	logFile   = stateDir + "/perch.log"
)

func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// alerts is what on_event has been given.
type alerts struct{ w *rig.World }

const alertsFile = "/tmp/alerts"

func recordAlerts(w *rig.World) alerts {
	w.WriteFile(rig.Home+"/.config/perch/config.toml", `on_event = ["sh", "-c", "cat >> `+alertsFile+`"]`+"\n")
	w.OnFailure("alerts", func() string { return contentOf(alertsFile) })
	return alerts{w}
}

// details has, for each alert, the command asked about or the reply.
func (a alerts) details() (details []string) {
	for line := range strings.Lines(contentOf(alertsFile)) {
		var event struct{ Agent agent.Agent }
		if json.Unmarshal([]byte(line), &event) == nil {
			details = append(details, strings.TrimPrefix(event.Agent.Detail, "Bash: "))
		}
	}
	return details
}

// are waits for these alerts, and wants each once and no other.
func (a alerts) are(want ...string) {
	a.w.T.Helper()
	a.w.Eventually(fmt.Sprintf("the alerts %q", want), func() bool {
		got := a.details()
		return !slices.ContainsFunc(want, func(detail string) bool { return !slices.Contains(got, detail) })
	})
	if got := a.details(); len(got) != len(want) {
		a.w.T.Fatalf("alerted of %q, want %q", got, want)
	}
}

// serve returns once perch has a list, so that whatever happens next is news to it.
func serve(w *rig.World, c rig.Cmd) *rig.Process {
	w.T.Helper()
	perch := w.Serve(c)
	w.Eventually("perch's greeting", func() bool { return strings.Contains(perch.Stdout(), "watching") })
	return perch
}

func daemon(w *rig.World) *rig.Process {
	w.T.Helper()
	return serve(w, rig.PerchCommand("daemon"))
}

// ask has a session wait, and returns its row once the list shows that.
func ask(list *rig.Watcher, s *rig.StandIn, command string) agent.Agent {
	s.Ask(command)
	return list.Await(rig.PID(s.PID), rig.State(agent.Waiting), rig.Detail(command))
}

var muted = rig.Match{Words: "muted", Holds: func(a agent.Agent) bool { return a.Muted }}

func hasProblem(list agent.Snapshot, source, text string) bool {
	return slices.ContainsFunc(list.Problems, func(p agent.Problem) bool { return p.Source == source && strings.Contains(p.Message, text) })
}

func awaitProblem(w *rig.World, list *rig.Watcher, source, text string) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("a problem of %s with %q", source, text), func() bool { return hasProblem(list.Now(), source, text) })
}

func awaitNoProblem(w *rig.World, list *rig.Watcher) {
	w.T.Helper()
	w.Eventually("the problems to go", func() bool { return len(list.Now().Problems) == 0 })
}

// cell is a user and mount namespace inside the world. Its mounts and limits bind only what runs in it.
type cell struct {
	w   *rig.World
	pid string
}

func newCell(w *rig.World) cell {
	w.T.Helper()
	keeper := w.Start(rig.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", "echo ready; exec sleep infinity"))
	w.Eventually("a namespace", func() bool {
		if !keeper.Running() {
			w.T.Fatalf("unshare: %v", keeper.Wait())
		}
		return keeper.Stdout() != ""
	})
	return cell{w, strconv.Itoa(keeper.PID)}
}

func (c cell) command(argv ...string) rig.Cmd {
	return rig.Command(append([]string{"nsenter", "--target", c.pid, "--user", "--mount", "--preserve-credentials"}, argv...)...)
}

// sh runs a script that has to succeed.
func (c cell) sh(script string) {
	c.w.T.Helper()
	c.w.Must(c.command("sh", "-ec", script).Argv...)
}

// path is how the test reaches a file on the cell's mounts.
func (c cell) path(inside string) string { return "/proc/" + c.pid + "/root" + inside }
