package rig

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// CodexHome is the home folder of the world's Codex, which is not the default one.
const CodexHome = Home + "/work/codex-home"

// UseCodex installs Codex, points it at the model, and has it trust these folders. It names no model, as most people do not;
// `-m` with model.Named does.
// Its first terminal copies 400 MB into the home folder, so a story should be the only one of its kind.
func (w *World) UseCodex(trusted ...string) {
	w.T.Helper()
	w.Install("codex")
	w.Setenv("CODEX_HOME", CodexHome)
	w.Setenv("MODEL_KEY", madeUpKey)
	config := fmt.Sprintf(`model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {plugins = false, apps = false}
model_providers.mock = {name = "mock", base_url = "%s/v1", env_key = "MODEL_KEY", wire_api = "responses"}
`, w.modelURL)
	for _, dir := range trusted {
		config += fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", dir)
	}
	w.WriteFile(filepath.Join(CodexHome, "config.toml"), config)
	w.WriteFile(filepath.Join(CodexHome, "app-server-daemon", "settings.json"), `{"updater":{"autoUpdateEnabled":false}}`)
}

// CodexIn types a command that starts Codex into a pane's shell, and returns the pid of the program behind its wrapper.
func (w *World) CodexIn(pane *Pane, c Cmd) (pid int) {
	w.T.Helper()
	pane.Type(c.ShellLine() + Enter)
	tty := strings.TrimPrefix(pane.Format("#{pane_tty}"), "/dev/")
	w.Eventually("Codex to start", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(w.Exec(Command("pgrep", "-o", "-t", tty, "-f", "^[^ ]*-musl/bin/codex")).Stdout))
		return pid != 0
	})
	return pid
}
