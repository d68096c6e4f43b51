//go:build linux

package programs_test

import (
	"path/filepath"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestCodexAndASecondAccountsClaudeAreFoundBehindNix(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseCodex(dir)
		w.Daemon()
		list := w.Watch("--all")

		account := rig.Launch{Dir: w.Project("web"), Config: rig.Home + "/.claude-work"}
		claude := asNixWraps(w, w.ClaudeCommand(account), w.Tool("claude"))
		web := w.Tmux().NewSession("web")
		web.Type(claude.ShellLine() + rig.Enter)

		launcher, err := filepath.EvalSymlinks(w.Tool("codex"))
		w.Check(err)
		native, _ := filepath.Glob(filepath.Join(launcher, "../../../codex-linux-*/vendor/*/bin/codex"))
		if len(native) != 1 {
			t.Fatalf("beside %s are %q", launcher, native)
		}
		codex := asNixWraps(w, rig.Cmd{Argv: []string{"codex"}, Dir: dir}, native[0])
		codex.Argv = append(codex.Argv, "--no-daemon")
		api := w.Tmux().NewSession("api")
		api.Type(codex.ShellLine() + rig.Enter)

		list.Await(rig.Harness("claude"), inPane(web), rig.State(agent.Idle))
		list.Await(rig.Harness("codex"), inPane(api), rig.State(agent.Idle))
		w.Must("git", "-C", dir, "checkout", "-q", "-b", "fix-login")
		list.Await(inPane(api), rig.Match{Words: "on the new branch", Holds: func(a agent.Agent) bool { return a.Branch == "fix-login" }})
	})
}
