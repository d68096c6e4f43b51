package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
)

// PerchCommand is a perch command line.
func PerchCommand(args ...string) Cmd {
	return Command(append([]string{Bin + "/perch"}, args...)...)
}

// Perch runs a perch command to its end.
func (w *World) Perch(args ...string) Result {
	w.T.Helper()
	return w.Exec(PerchCommand(args...))
}

// MustPerch returns the output, as it was printed, of a perch command that has to succeed.
func (w *World) MustPerch(args ...string) string {
	w.T.Helper()
	result := w.Perch(args...)
	if result.Code != 0 {
		w.T.Fatalf("perch %q: %v", args, result)
	}
	return result.Stdout
}

// Daemon starts `perch daemon`.
func (w *World) Daemon() *Process {
	w.T.Helper()
	return w.Serve(PerchCommand("daemon"))
}

// Serve starts perch as a tray or a daemon, and waits until it listens on its socket.
func (w *World) Serve(c Cmd) *Process {
	w.T.Helper()
	p := w.Start(c)
	w.Eventually("perch to listen on its socket", func() bool {
		if !p.Running() {
			w.T.Fatalf("%v ended: %v", c, p.Wait())
		}
		return p.Socket() != ""
	})
	return p
}

// Socket is the path of the Unix socket that the process listens on, if any.
func (p *Process) Socket() string {
	const listening = "00010000"
	var open []string
	fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.PID))
	for _, fd := range fds {
		target, _ := os.Readlink(fd)
		open = append(open, target)
	}
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if f := strings.Fields(line); len(f) == 8 && f[3] == listening && slices.Contains(open, "socket:["+f[6]+"]") {
			return f[7]
		}
	}
	return ""
}

func perchLog() string {
	var all strings.Builder
	paths, _ := filepath.Glob(Home + "/.local/state/perch/*log*")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		all.Write(text)
	}
	return all.String()
}

// Ls runs `perch ls --json` with these further flags.
func (w *World) Ls(flags ...string) agent.Snapshot {
	w.T.Helper()
	return w.decode(w.must(PerchCommand(append([]string{"ls", "--json"}, flags...)...)))
}

func (w *World) decode(line string) agent.Snapshot {
	w.T.Helper()
	var snapshot agent.Snapshot
	if err := json.Unmarshal([]byte(line), &snapshot); err != nil {
		w.T.Fatalf("perch printed %q: %v", line, err)
	}
	return snapshot
}

// Watcher records `perch watch --json`.
type Watcher struct {
	*Process
	history []agent.Snapshot
	decoded int
}

// Watch starts `perch watch --json` with these further flags, and waits for its first snapshot.
func (w *World) Watch(flags ...string) *Watcher {
	w.T.Helper()
	r := &Watcher{Process: w.start(PerchCommand(append([]string{"watch", "--json"}, flags...)...))}
	w.OnFailure("last snapshots of perch watch", func() string {
		lines := strings.Split(r.Stdout(), "\n")
		last := strings.Join(lines[max(0, len(lines)-4):], "\n")
		return strings.ReplaceAll(last, `{"id"`, "\n  "+`{"id"`) + r.Stderr()
	})
	w.Eventually("a first snapshot", func() bool { return len(r.History()) > 0 })
	return r
}

// History is every snapshot so far.
func (r *Watcher) History() []agent.Snapshot {
	r.w.T.Helper()
	for line := range strings.Lines(r.Stdout()[r.decoded:]) {
		if strings.HasSuffix(line, "\n") {
			r.history = append(r.history, r.w.decode(line))
			r.decoded += len(line)
		}
	}
	return r.history
}

// Now is the latest snapshot.
func (r *Watcher) Now() agent.Snapshot {
	r.w.T.Helper()
	history := r.History()
	return history[len(history)-1]
}

// Await waits until the latest snapshot has a row that meets every condition, and returns it.
func (r *Watcher) Await(conditions ...Match) agent.Agent {
	r.w.T.Helper()
	var found []agent.Agent
	r.w.Eventually(fmt.Sprint("a row with ", conditions), func() bool {
		found = Rows(r.Now(), conditions...)
		return len(found) > 0
	})
	return found[0]
}

// AwaitNone waits until the latest snapshot has no such row.
func (r *Watcher) AwaitNone(conditions ...Match) {
	r.w.T.Helper()
	r.w.Eventually(fmt.Sprint("no row with ", conditions), func() bool { return len(Rows(r.Now(), conditions...)) == 0 })
}

// Ever reports whether any snapshot so far had such a row.
func (r *Watcher) Ever(conditions ...Match) bool {
	r.w.T.Helper()
	return r.EverSince(0, conditions...)
}

// EverSince is Ever for the snapshots from that index of History on.
func (r *Watcher) EverSince(first int, conditions ...Match) bool {
	r.w.T.Helper()
	return slices.ContainsFunc(r.History()[first:], func(s agent.Snapshot) bool { return len(Rows(s, conditions...)) > 0 })
}

// Version is perch's own, without the commit that a build from a clone adds to it.
func (w *World) Version() string {
	version, _, _ := strings.Cut(strings.TrimPrefix(w.Must("perch", "version"), "perch "), "+")
	return version
}
