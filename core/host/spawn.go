package host

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	hostclient "perch/core/host/client"
	"perch/core/host/format"
	"perch/core/host/layout"
	"perch/core/host/options"
)

// folder is where a new program starts: -c, or where the command was typed, or the session's. One that is not there is home.
func (c *cmdContext) folder(from *pane) string {
	dir := c.path(c.expand(c.Get('c'), from))
	for _, dir := range []string{dir, c.Home} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
		slog.Warn("the host cannot start a program in a folder, and takes another", "folder", dir)
	}
	return "/"
}

func (h *host) paneVariables(s *session, id int) []string {
	return []string{
		"TERM=" + h.options.Text("default-terminal"), "COLORTERM=truecolor", "TERM_PROGRAM=perch", "TERM_PROGRAM_VERSION=" + h.Version,
		fmt.Sprintf("%s=%s,%d,%d", hostclient.HostVariable, h.Address.Socket, os.Getpid(), s.id),
		fmt.Sprintf("%s=%%%d", hostclient.PaneVariable, id),
	}
}

// spawn starts the command's program in a pane that is in no window yet.
func (c *cmdContext) spawn(s *session, size layout.Pair, dir string) (*pane, error) {
	env := maps.Clone(c.env)
	shell := s.options.Text("default-shell")
	maps.Copy(env, s.env)
	if path, has := c.client.env["PATH"]; has && !c.client.attached() {
		env["PATH"] = path
	}
	env.set(append(c.paneVariables(s, c.ids.pane), "PWD="+dir, "SHELL="+shell))
	env.set(c.Flags['e'])

	// Several words are a program and its arguments, one is a line for the shell, and none is a login shell.
	cmd := &exec.Cmd{Path: shell, Args: []string{"-" + filepath.Base(shell)}}
	program := shell
	if line := cmp.Or(c.Arg(0), s.options.Text("default-command")); len(c.Args) > 1 {
		cmd = &exec.Cmd{Path: onPath(line, env["PATH"].value), Args: c.Args}
		program = line
	} else if line != "" {
		cmd.Args = []string{filepath.Base(shell), "-c", line}
		program, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "exec "), " ")
	}
	cmd.Env = env.entries()
	cmd.Dir = dir
	master, tty, err := startOnPty(cmd, size)
	if err != nil {
		slog.Warn("the host cannot start a program", "err", err)
		return nil, fmt.Errorf("cannot start %s: %w", program, err)
	}
	p := c.newPane(size, s.options.Int("history-limit"))
	p.pty = master
	p.tty = tty
	p.pid = cmd.Process.Pid
	p.program = filepath.Base(program)
	p.dir = dir
	go p.serve(cmd)
	return p, nil
}

// onPath looks on the pane's PATH, which need not be the host's.
func onPath(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !strings.Contains(name, "/") {
			return found
		}
	}
	return name
}

// environment is what a pane's program gets: the host's, under its session's.
type environment map[string]variable

type variable struct {
	value   string
	removed bool
}

// inherited leaves out what describes the terminal or the multiplexer that the host was started from.
func inherited(entries []string, outer []string) environment {
	env := environment{}
	env.set(entries)
	outer = append([]string{"COLUMNS", "LINES"}, outer...)
	maps.DeleteFunc(env, func(name string, _ variable) bool {
		return slices.ContainsFunc(outer, func(pattern string) bool { return format.Match(pattern, name) })
	})
	return env
}

// set takes NAME=value entries.
func (e environment) set(entries []string) {
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok {
			e[name] = variable{value: value}
		}
	}
}

// update takes from a client the variables that update-environment names. One that sent none changes nothing.
func (e environment) update(set *options.Set, entries []string) {
	if entries == nil {
		return
	}
	theirs := environment{}
	theirs.set(entries)
	for name := range strings.FieldsSeq(set.Text("update-environment")) {
		v, has := theirs[name]
		e[name] = variable{value: v.value, removed: !has}
	}
}

func (e environment) entries() (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if !e[name].removed {
			entries = append(entries, name+"="+e[name].value)
		}
	}
	return entries
}
