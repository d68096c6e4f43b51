// Package launch tells the stories of `perch new`, `perch layout` and `perch mcp`.
package launch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/act/start"
	"perch/core/agent"
	"perch/core/mux/tuios/tuiostest"
	"perch/tests/rig"
)

func TestMain(m *testing.M) {
	tuiostest.Main()
	m.Run()
}

// trusted returns a project that Claude Code starts in with no dialog.
func trusted(w *rig.World, name string) string {
	dir := w.Project(name)
	w.ClaudeCommand(rig.Launch{Dir: dir})
	return dir
}

// launched runs a `perch new` that has to succeed, and returns the id that it prints.
func launched(w *rig.World, c rig.Cmd) agent.ID {
	w.T.Helper()
	result := w.Exec(c)
	if result.Code != 0 || len(strings.Fields(result.Stdout)) != 1 {
		w.T.Fatalf("%s: %s", c, result)
	}
	return agent.ID(strings.TrimSpace(result.Stdout))
}

func perchNew(args ...string) rig.Cmd { return rig.PerchCommand(append([]string{"new"}, args...)...) }

func listed(w *rig.World, id agent.ID) agent.Agent {
	w.T.Helper()
	row, ok := w.Ls().Find(id)
	if !ok {
		w.T.Fatalf("%s is not listed", id)
	}
	return row
}

func environOf(w *rig.World, pid int) map[string]string {
	w.T.Helper()
	raw, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	w.Check(err)
	return start.Variables(strings.Split(string(raw), "\x00"))
}

// holders returns the files below some folders that hold a text.
func holders(text string, dirs ...string) (found []string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
					found = append(found, path)
				}
			}
			return nil
		})
	}
	return found
}

func showPanes(w *rig.World) {
	w.OnFailure("the panes", func() string {
		return w.Exec(rig.Command("sh", "-c", "for p in $(tmux list-panes -a -F '#D'); do tmux capture-pane -p -t $p; done")).Stdout
	})
}
