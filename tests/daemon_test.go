package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/tests/rig"
)

func TestTheDaemonSaysWhatItWatchesAndHowToQuit(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		shell := w.OnPty(rig.PerchCommand("daemon"))
		for _, text := range []string{"watching for claude", "perch quit"} {
			w.AwaitScreen(shell, text)
		}
		socket := shell.Socket()

		shell.Type(rig.CtrlC)
		if result := shell.Wait(); result.Code != 0 {
			t.Errorf("after Ctrl-C: %v", result)
		}
		if _, err := os.Stat(socket); socket == "" || err == nil {
			t.Errorf("the socket %q is left behind", socket)
		}
	})
}

func TestOnlyOnePerchRuns(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		var rivals []*rig.Process
		for range 4 {
			rivals = append(rivals, w.Start(rig.PerchCommand("daemon")))
		}
		var running []*rig.Process
		w.Eventually("one of four to win", func() bool {
			running = slices.DeleteFunc(slices.Clone(rivals), func(p *rig.Process) bool { return !p.Running() })
			return len(running) == 1 && running[0].Socket() != ""
		})
		winner := running[0]

		losers := []rig.Result{w.Perch(), w.Exec(rig.Cmd{Argv: words("env -u XDG_RUNTIME_DIR perch daemon")})}
		for _, p := range rivals {
			if p != winner {
				losers = append(losers, p.Wait())
			}
		}
		for _, result := range losers {
			if result.Code != 0 || !strings.Contains(result.Stdout+result.Stderr, "running") {
				t.Errorf("a second start: %v", result)
			}
		}

		// As from cron or ssh, where the variable that leads to the socket is missing.
		w.Must("env", "-u", "XDG_RUNTIME_DIR", "perch", "quit")
		if result := winner.Wait(); result.Code != 0 {
			t.Errorf("after quit: %v", result)
		}
	})
}

func TestOnlyItsUserCanReachPerchsFiles(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		socket := w.Serve(rig.Command("sh", "-c", "umask 0; exec perch daemon")).Socket()
		if !strings.HasPrefix(socket, os.Getenv("XDG_RUNTIME_DIR")+"/") {
			t.Errorf("the socket is %s", socket)
		}
		state := rig.Home + "/.local/state/perch"
		var stored []string
		w.Eventually("the state file", func() bool {
			stored, _ = filepath.Glob(state + "/*.json")
			return len(stored) > 0
		})
		for _, path := range append(stored, state, socket, filepath.Dir(socket)) {
			info, err := os.Stat(path)
			w.Check(err)
			if info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
		}
	})
}
