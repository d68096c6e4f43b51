//go:build linux

package host

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestAHostedAgentIsListedOpenedPeekedAndAnsweredAndOutlivesTheTray(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.ClaudeCommand(rig.Launch{Dir: dir})
		desktop := w.Desktop()
		tray, list := desktop.Tray(), w.Watch()
		id := w.Must("perch", "new", "--in", "host", "--name", "api", dir, "do:bash")
		row := list.Await(rig.ID(agent.ID(id)), rig.Need(agent.NeedApproval), rig.Place("host"))
		if row.Place.Target != "perch:%0" || show(w, "%0", "#W #{pane_width}x#{pane_height}") != "api 200x50" {
			t.Errorf("it is in %s, which is %s", row.Place, mux(w, "list-windows"))
		}
		w.Eventually("its prompt in peek", func() bool { return strings.Contains(w.Must("perch", "peek", "api"), "touch made.txt") })

		// With no client, opening it makes a terminal; with one, that is brought to its pane.
		mux(w, "new-window", "-t", "perch:", ";", "split-window", "-h", ";", "split-window")
		w.Must("perch", "open", "api")
		w.Eventually("a client on its pane", func() bool { return mux(w, "list-clients", "-F", "#{pane_id}") == "%0" })
		mux(w, "next-window", "-t", "perch")
		w.Must("perch", "open", "api")
		if shown, windows := mux(w, "list-clients", "-F", "#{pane_id}"), desktop.Windows(); shown != "%0" || len(windows) != 1 {
			t.Errorf("the clients show %q, in %v", shown, windows)
		}

		tray.Stop(syscall.SIGKILL)
		mux(w, "detach-client", "-s", "perch", ";", "next-window", "-t", "perch")
		terminal := attach(w, "perch")
		w.AwaitScreen(terminal, "waiting: api")

		// The gate rightly refuses a prompt that was read before it was drawn again at its new size.
		// Claude Code has heard of the size once a later key shows, and has drawn for it once its lower rule fits.
		mux(w, "split-window", "-d", "-t", "%0", "-l", "2", "cat")
		for _, step := range []struct{ key, shown string }{{"Down", "❯ 2."}, {"Up", "❯ 1."}} {
			mux(w, "send-keys", "-t", "%0", step.key)
			w.Eventually(step.shown+" at the new size", func() bool {
				screen := strings.TrimSpace(mux(w, "capture-pane", "-p", "-t", "%0"))
				return strings.Contains(screen, step.shown) && strings.HasSuffix(screen, "─ api ─")
			})
		}

		// Neither copy mode nor synchronised panes divert the answer.
		mux(w, "set", "-w", "-t", "%0", "synchronize-panes", "on", ";", "copy-mode", "-t", "%0")
		var prompt agent.Prompt
		w.Check(json.Unmarshal([]byte(w.MustPerch("prompt", "api", "--json")), &prompt))
		w.MustPerch("answer", "api", "1", "--fingerprint", prompt.Fingerprint)
		w.Eventually("the command to run", func() bool { _, err := os.Stat(dir + "/made.txt"); return err == nil })
		w.Eventually("the status line to clear", func() bool { return !strings.Contains(terminal.Screen(), "waiting:") })
		if beside := strings.TrimSpace(mux(w, "capture-pane", "-p", "-t", "%4")); beside != "" {
			t.Errorf("the pane beside it got %q", beside)
		}

		// Only a client needs the list.
		host := show(w, "%0", "#{pid}")
		terminal.Type(prefix + "d")
		w.Eventually("the host to stop watching", func() bool { return w.Exec(rig.Command("pgrep", "-P", host, "-f", "watch")).Code == 1 })
	})
}

func TestClaudeCodeLooksAndBehavesAsInAPlainTerminal(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		launch := rig.Launch{Dir: w.Project("api")}
		shell := append([]string{"new-session"}, rig.Shell().Argv...)
		w.WriteFile(rig.Home+"/.config/perch/mplex.toml", "[options]\nstatus = false\n")
		plain, hosted := w.OnPty(rig.Shell()), w.OnPty(muxCommand(shell...))
		w.AwaitScreen(hosted, "bash")
		sessions := []*rig.Claude{w.ClaudeIn(plain, launch), w.ClaudeIn(hosted, launch)}
		// How long a turn took is said in a word chosen at random.
		took := regexp.MustCompile(`(?m)^✻ .* for \d.*$`)
		same := func(keys, then string) {
			t.Helper()
			for _, session := range sessions {
				session.Type(keys)
				session.AwaitScreen(then)
			}
			w.Eventually("the same screen", func() bool {
				return took.ReplaceAllString(plain.Screen(), "") == took.ReplaceAllString(hosted.Screen(), "")
			})
		}
		same("one 日本語 👩‍💻", "one 日本語")
		same("\x1b[13;2utwo", "\n  two")
		same("\x1b[200~ pasted\r"+"three\x1b[201~", "\n  three")
		same(rig.Enter, model.Greeting)
		if heard := w.Model.Heard("one 日本語 👩‍💻\ntwo pasted\nthree"); heard != 2 {
			t.Errorf("the model heard %q", w.Model.Prompts())
		}
	})
}
