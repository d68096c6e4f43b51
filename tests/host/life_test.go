//go:build linux

package host

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/tests/rig"
)

func TestTheHostStartsOnceStallsForNobodyAndExitsWhenEmpty(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Fails(muxCommand("list-sessions"), 1, "not running")
		w.Fails(muxCommand("new-session"), 1, "not a terminal")
		var racers []*rig.Process
		for _, name := range []string{"a", "b", "c"} {
			racers = append(racers, w.Start(muxCommand("new-session", "-d", "-s", name, "/bin/sh")))
		}
		for _, racer := range racers {
			if result := racer.Wait(); result.Code != 0 {
				t.Fatal(result)
			}
		}
		if names := mux(w, "list-sessions", "-F", "#S"); names != "a\nb\nc" {
			t.Fatalf("the sessions are %q", names)
		}
		host, socket := pid(w, "a", "#{pid}"), show(w, "a", "#{socket_path}")
		if modes := w.Must("stat", "-c", "%a", socket, filepath.Dir(socket)); modes != "600\n700" {
			t.Errorf("the socket and its folder have the modes %q", modes)
		}

		if report := w.Perch("doctor").Stdout; !strings.Contains(report, "running as process "+strconv.Itoa(host)) {
			t.Errorf("the doctor says %s", report)
		}
		if name := w.Must("ps", "-o", "comm=,args=", "-p", strconv.Itoa(host)); strings.Contains(strings.TrimSuffix(name, socket), "perch") {
			t.Errorf("`pkill perch` would end the host, which is called %s", name)
		}

		// Far more is drawn than the stopped client's socket holds.
		stuck, live := attach(w, "a"), attach(w, "a")
		w.Signal(stuck.PID, syscall.SIGSTOP)
		live.Type("for i in $(seq 90); do head -c 4000 /dev/urandom | base64 -w0; sleep 0.01; done; seq 30000; echo fin$((1+1))" + rig.Enter)
		w.AwaitScreen(live, "fin2")
		await(w, "a", "#{history_size}", "2000")
		w.Signal(stuck.PID, syscall.SIGCONT)
		w.AwaitScreen(stuck, "fin2")
		stuck.Close()

		// Nor does a program that reads nothing hold anything up.
		mux(w, "new-window", "-t", "b", "stty raw; echo deaf; exec sleep 600")
		w.Eventually("the program to start", func() bool { return strings.Contains(mux(w, "capture-pane", "-p", "-t", "b"), "deaf") })
		flood := muxCommand("load-buffer", "-", ";", "paste-buffer", "-t", "b")
		flood.Stdin = strings.Repeat("x", 1<<20)
		if result := w.Exec(flood); result.Code != 0 {
			t.Error(result)
		}
		sleeper := pid(w, "b", "#{pane_pid}")
		mux(w, "kill-session", "-a", "-t", "a")
		w.Eventually("its program to be hung up on", func() bool { return !rig.Alive(sleeper) })

		// Nor does a deleted folder let a second host in.
		w.Check(os.Rename(filepath.Dir(socket), "/tmp/deleted"))
		w.Check(os.RemoveAll("/tmp/deleted"))
		mux(w, "new-session", "-d", "-s", "later", "/bin/sh")
		if now := pid(w, "later", "#{pid}"); now != host {
			t.Fatalf("the host %d took the place of %d", now, host)
		}
		mux(w, "kill-session", "-t", "later")

		live.Type("perch mux attach" + rig.Enter)
		w.AwaitScreen(live, "is a pane of the host")
		live.Type("exit" + rig.Enter)
		if result := live.Wait(); result.Code != 0 {
			t.Error(result)
		}
		w.AwaitScreen(live, "[exited]")
		w.Eventually("the host to exit", func() bool { return !rig.Alive(host) })
		if _, err := os.Stat(socket); err == nil {
			t.Error("the socket is still there")
		}
	})
}

func TestKeysThePromptAndTheSettings(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.WriteFile(rig.Home+"/.config/perch/mplex.toml", `[options]
prefix = "C-a"
default-command = "cat"
mouse = true
history-limit = "lots"
mode_keys = "vi"

[keys.prefix]
"|" = "split-window -h"
x = false
j = "join-pane"
H = { command = "resize-pane -L 5", repeat = true }
`)
		const prefix = "\x01"
		terminal := w.OnPty(muxCommand("new-session", "-s", "work"))
		w.AwaitScreen(terminal, "mplex.toml: 2 settings skipped")
		if messages := mux(w, "show-messages"); !strings.Contains(messages, "mplex.toml:5: history-limit") || !strings.Contains(messages, "mplex.toml:11: j") {
			t.Errorf("the messages are %s", messages)
		}
		terminal.Type(prefix + "|" + prefix + "HH" + "typed" + prefix + "x" + "y\r")
		w.AwaitScreen(terminal, "│typedy")
		await(w, "work", "#{window_panes} #{pane_left}", "2 51")

		// The mouse picks a pane and drags a border.
		terminal.Type("\x1b[<0;3;3M\x1b[<0;3;3m" + "\x1b[<0;51;5M\x1b[<32;45;5M\x1b[<32;41;5M\x1b[<0;41;5m")
		await(w, "work", "#{pane_id} #{pane_width}", "%0 40")

		terminal.Type(prefix + "c" + prefix + "," + rig.CtrlU + `it's "#[x]"; kill-server` + rig.Enter)
		w.AwaitScreen(terminal, `1:it's "#[x]"; kill-server*`)
		terminal.Type(prefix + ":new -d -s other ; set display-time 0" + rig.Enter + prefix + "<")
		w.AwaitScreen(terminal, "display-menu is not supported")
		terminal.Type(prefix + "&y")
		await(w, "work", "#{session_windows}", "1")
		terminal.Type(prefix + "s")
		w.AwaitScreen(terminal, "other: 1 windows")
		terminal.Type(rig.Up + rig.Enter)
		w.AwaitScreen(terminal, "[other] 0:cat*")
		terminal.Type(prefix + "?")
		w.AwaitScreen(terminal, "Add a pane below")
		terminal.Type("q" + prefix + "L" + prefix + "o")

		// What is copied in one pane is pasted in another.
		terminal.Type(prefix + "[?yped" + rig.Enter + " e" + rig.Enter + prefix + "o" + prefix + "]")
		w.Eventually("the paste", func() bool { return strings.HasPrefix(mux(w, "capture-pane", "-p", "-t", "%0"), "ypedy\n") })

		// A view of one pane has no prefix key and no status line, and lends the pane its size.
		view := w.OnPty(muxCommand("attach-session", "-f", "solo", "-t", "%1"))
		w.AwaitScreen(view, "typedy")
		view.Type(prefix + "d")
		w.AwaitScreen(view, "^Ad")
		if await(w, "%1", "#{pane_width}", "120"); strings.Contains(view.Screen(), "[work]") {
			t.Error("the view has a status line")
		}
		view.Close()
		await(w, "%1", "#{pane_width}", "79")
		terminal.Type(prefix + "d")
		w.AwaitScreen(terminal, "[detached (from session work)]")
	})
}

func TestWhatAProgramAsksForReachesIt(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		mux(w, "new-session", "-d", "-s", "a", "cat", ";", "split-window", "-h",
			`stty raw -echo; printf '\33[?1004h\33[?2004h\33[?1002h\33[?1006h\33[>1u\33[38;2;1;2;3mready '; exec cat -v`)
		w.Eventually("the program to start", func() bool { return show(w, "a", "#{mouse_any_flag}") == "1" })
		terminal := attach(w, "a")
		w.AwaitScreen(terminal, "ready ^[[I")
		terminal.Type("\x1b[27;2;13~" + "\x1b[<0;70;3M" + "\x1b[200~" + prefix + "d\x1b[201~" + "\x1b[O")
		w.AwaitScreen(terminal, "^[[13;2u^[[<0;9;3M^[[200~^Bd^[[201~^[[O")
		for _, sent := range []string{"38;2;1;2;3", "?1002h"} {
			if !strings.Contains(terminal.Stdout(), sent) {
				t.Errorf("the terminal was not sent %q", sent)
			}
		}
	})
}

func TestWhereTmuxIsMissingTheHostTakesLaunchesAndLayouts(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		withoutTmux := func(args ...string) string {
			return w.Must(append([]string{"bwrap", "--dev-bind", "/", "/", "--ro-bind", "/etc/passwd", "/usr/bin/tmux", "perch"}, args...)...)
		}
		file := rig.Home + "/dev.toml"
		w.WriteFile(file, "name = 'dev #S;'\n"+strings.Repeat("[[pane]]\ncommand = ['sleep', '600']\n", 3))
		withoutTmux("layout", file)
		if panes := mux(w, "list-panes", "-a", "-F", "#W #{pane_width}"); panes != "dev #S; 65\ndev #S; 66\ndev #S; 67" {
			t.Errorf("the panes are %q", panes)
		}
		if row := withoutTmux("new", "--json", w.Project("api")); !strings.Contains(row, `"target":"perch:%3"`) {
			t.Errorf("the agent is %s", row)
		}
		withoutTmux("layout", file, "--close")
		if panes := mux(w, "list-panes", "-a", "-F", "#D"); panes != "%3" {
			t.Errorf("the panes that are left are %q", panes)
		}
	})
}
