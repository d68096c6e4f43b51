package codex

import (
	"slices"
	"strings"
	"testing"

	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestRoles(t *testing.T) {
	const id = "01a2ac63-0bab-7a93-9a2f-8de5a817f081"
	for line, want := range map[string]string{
		"/opt/bin/codex": "terminal",
		"codex-x86_64-unknown-linux-musl -m exec":   "terminal",
		"codex -- update":                           "terminal",
		"codex -c a=b resume " + id:                 "terminal alone " + id,
		"codex resume --last":                       "terminal",
		"codex --remote=ws://host":                  "terminal remote",
		"codex -C dir exec hello":                   "alone",
		"codex app-server --managed-daemon":         "server",
		"codex app-server":                          "app alone",
		"codex -c a=b app-server --listen stdio://": "app alone",
		"codex app-server daemon start":             "none",
		"codex login":                               "none",
		"codex --version":                           "none",
		"codex --codex-run-as-apply-patch x":        "none",
		"codex-linux-sandbox ls":                    "none",
		"/bin/sh /home/user/bin/codex":              "none",
	} {
		s := newScene(t, false)
		p := proc.Process{Ref: proc.Ref{PID: 1}, Name: spec.Name, TTY: "/dev/pts/1"}
		s.news.Started = []proc.Process{s.table.Add(proctest.Entry{Process: p, Args: strings.Fields(line)})}
		s.observe()
		got := "none"
		if s.home != nil {
			got = roleOf(s.home.processes[0])
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func roleOf(pr *process) string {
	words := []string{resumedThread(pr.Args)}
	for _, trait := range []struct {
		word string
		has  bool
	}{{"remote", pr.remote}, {"alone", pr.alone}, {"app", pr.App}, {"server", pr.server}, {"terminal", !pr.Headless}} {
		if trait.has {
			words = slices.Insert(words, 0, trait.word)
		}
	}
	return harness.JoinWrapped(words)
}
