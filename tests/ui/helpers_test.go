// Package ui tells the stories of `perch adopt`, `perch resume` and `perch ui`.
package ui

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/mux/tuios/tuiostest"
	"perch/tests/rig"
)

func TestMain(m *testing.M) {
	tuiostest.Main()
	m.Run()
}

const stateDir = rig.Home + "/.local/state/perch"

// exits runs perch, and checks its exit code and the words that it printed.
func exits(w *rig.World, code int, words string, args ...string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Exits(rig.PerchCommand(args...), code, words).Stdout)
}

func awaitPeek(w *rig.World, id agent.ID, text string) {
	w.T.Helper()
	w.Eventually(text+" on the agent's screen", func() bool { return strings.Contains(w.Perch("peek", "--plain", string(id)).Stdout, text) })
}

// traces returns perch's files that have a text in their name or in them.
func traces(text string) (found []string) {
	temp, _ := filepath.Glob("/tmp/perch*")
	for _, dir := range append(temp, stateDir, os.Getenv("XDG_RUNTIME_DIR")) {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			var content []byte
			if err == nil && entry.Type().IsRegular() {
				content, _ = os.ReadFile(path)
			}
			if strings.Contains(path+string(content), text) {
				found = append(found, path)
			}
			return nil
		})
	}
	return found
}
