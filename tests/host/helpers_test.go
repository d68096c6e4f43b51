//go:build linux

// Package host tells the stories of perch's own multiplexer.
package host

import (
	"strconv"
	"strings"

	"perch/tests/rig"
)

const prefix = "\x02"

func muxCommand(args ...string) rig.Cmd { return rig.PerchCommand(append([]string{"mux"}, args...)...) }

// mux runs commands that have to succeed, and returns what they print, less the last newline.
func mux(w *rig.World, args ...string) string {
	w.T.Helper()
	return w.Must(muxCommand(args...).Argv...)
}

func show(w *rig.World, target, format string) string {
	w.T.Helper()
	return mux(w, "display-message", "-p", "-t", target, format)
}

func await(w *rig.World, target, format, want string) {
	w.T.Helper()
	w.Eventually(format+" to be "+want, func() bool { return show(w, target, format) == want })
}

func pid(w *rig.World, target, format string) int {
	w.T.Helper()
	n, err := strconv.Atoi(show(w, target, format))
	w.Check(err)
	return n
}

func attach(w *rig.World, session string) *rig.Pty {
	w.T.Helper()
	terminal := w.OnPty(muxCommand("attach-session", "-t", session))
	w.Eventually("the client to attach", func() bool { return strings.Contains(mux(w, "list-clients"), terminal.TTY()+":") })
	return terminal
}
