//go:build linux

package hostile

import (
	"os"
	"slices"
	"strings"
	"syscall"

	"perch/core/agent"
	"perch/tests/rig"
)

const (
	stateDir     = rig.Home + "/.local/state/perch"
	settingsPath = rig.Home + "/.config/perch/config.toml"
	eventsPath   = rig.Home + "/events"
)

// ask has a stand-in wait for approval, and sees that in the list.
func ask(list *rig.Watcher, s *rig.StandIn, command string) agent.Agent {
	s.Ask(command)
	return list.Await(rig.PID(s.PID), rig.Need(agent.NeedApproval), rig.Detail(command))
}

func hasProblem(list agent.Snapshot, words string) bool {
	return slices.ContainsFunc(list.Problems, func(p agent.Problem) bool { return strings.Contains(p.Message, words) })
}

// awaitRightList waits until the list has one live row for each of these, no other, and no problem.
func awaitRightList(w *rig.World, list *rig.Watcher, live ...*rig.StandIn) {
	w.T.Helper()
	w.Eventually("one row for each live agent, and no problem", func() bool {
		now := list.Now()
		return len(now.Problems) == 0 && len(now.Agents)-len(rig.Rows(now, rig.Group(agent.GroupEarlier))) == len(live) &&
			!slices.ContainsFunc(live, func(s *rig.StandIn) bool { return len(rig.Rows(now, rig.PID(s.PID))) != 1 })
	})
}

// wantAlerts checks how many new notifications have had that text. One that replaces another is not new.
func wantAlerts(w *rig.World, d *rig.Desktop, text string, want int) {
	w.T.Helper()
	sent := slices.DeleteFunc(d.Sent(), func(n rig.Notification) bool { return n.Replaces != 0 || !strings.Contains(n.Summary+n.Body, text) })
	if len(sent) != want {
		w.T.Errorf("%d alerts with %q, want %d: %v", len(sent), text, want, sent)
	}
}

// quit checks that perch ends in good order when told to.
func quit(w *rig.World, perch *rig.Process) rig.Result {
	w.T.Helper()
	w.Must("perch", "quit")
	ended := perch.Wait()
	if ended.Code != 0 {
		w.T.Errorf("perch ended with %v", ended)
	}
	return ended
}

func appendTo(w *rig.World, path, text string) {
	w.T.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|syscall.O_NOCTTY, 0)
	w.Check(err)
	defer file.Close()
	_, err = file.WriteString(text)
	w.Check(err)
}

func readFile(w *rig.World, path string) string {
	w.T.Helper()
	content, err := os.ReadFile(path)
	w.Check(err)
	return string(content)
}
