package rig

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Tmux is one tmux server. It starts with its first session.
type Tmux struct {
	w    *World
	argv []string
}

// Tmux names a server by tmux's own flags: none for the default one, or "-L", NAME, or "-S", PATH.
func (w *World) Tmux(flags ...string) *Tmux { return w.TmuxProgram("tmux", flags...) }

// TmuxProgram is Tmux with another build of tmux, such as w.Tool("tmux").
func (w *World) TmuxProgram(program string, flags ...string) *Tmux {
	return &Tmux{w, slices.Concat([]string{program, "-u", "-f", "/dev/null"}, flags)}
}

// Command is a tmux command line for this server.
func (m *Tmux) Command(args ...string) Cmd { return Command(slices.Concat(m.argv, args)...) }

// Run runs a tmux command that has to succeed.
func (m *Tmux) Run(args ...string) string {
	m.w.T.Helper()
	return m.w.must(m.Command(args...))
}

// NewSession starts a detached session with a shell.
func (m *Tmux) NewSession(name string) *Pane {
	m.w.T.Helper()
	return m.newPane("new-session", "-s", name, "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// NewWindow adds a window with a shell to a session, without selecting it.
func (m *Tmux) NewWindow(session string) *Pane {
	m.w.T.Helper()
	return m.newPane("new-window", "-t", "="+session+":")
}

func (m *Tmux) newPane(args ...string) *Pane {
	m.w.T.Helper()
	id, pid, _ := strings.Cut(m.Run(slices.Concat(args, []string{"-d", "-P", "-F", "#{pane_id} #{pane_pid}", "-c", Home}, Shell().Argv)...), " ")
	// tmux answers as soon as it has forked, which is before the child has the pane's terminal.
	m.w.Eventually("the shell of pane "+id, func() bool {
		name, _ := os.ReadFile("/proc/" + pid + "/comm")
		return string(name) == "bash\n"
	})
	pane := &Pane{Tmux: m, ID: id}
	m.w.OnFailure(fmt.Sprintf("pane %s of %v", id, m.Command()), pane.Screen)
	return pane
}

// Attach starts a client of the session on a pty.
func (m *Tmux) Attach(session string) *Pty {
	m.w.T.Helper()
	client := m.w.OnPty(m.Command("attach", "-t", "="+session))
	m.w.Eventually("a client of "+session, func() bool { return m.Clients()[client.PID] != "" })
	return client
}

// Clients maps the pid of each attached client to the id of the pane that it is on.
func (m *Tmux) Clients() map[int]string {
	clients := map[int]string{}
	for line := range strings.Lines(output(m.Command("list-clients", "-F", "#{client_pid} #{pane_id}").Argv...)) {
		var pid int
		var pane string
		if _, err := fmt.Sscan(line, &pid, &pane); err == nil {
			clients[pid] = pane
		}
	}
	return clients
}

// Pane is a tmux pane.
type Pane struct {
	Tmux *Tmux
	// ID is like %3.
	ID string
}

// Split adds a pane with a shell beside this one, without selecting it.
func (p *Pane) Split() *Pane {
	p.Tmux.w.T.Helper()
	return p.Tmux.newPane("split-window", "-h", "-t", p.ID)
}

// Screen implements Terminal. A pane that has gone shows nothing.
func (p *Pane) Screen() string {
	return output(p.Tmux.Command("capture-pane", "-p", "-t", p.ID).Argv...)
}

// Type implements Terminal.
func (p *Pane) Type(keys string) {
	p.Tmux.w.T.Helper()
	cmd := p.Tmux.Command("load-buffer", "-b", "rig", "-", ";", "paste-buffer", "-d", "-r", "-b", "rig", "-t", p.ID)
	cmd.Stdin = keys
	p.Tmux.w.must(cmd)
}

// Format expands a tmux format, such as "#{pane_pid}", for this pane.
func (p *Pane) Format(format string) string {
	p.Tmux.w.T.Helper()
	return p.Tmux.Run("display-message", "-p", "-t", p.ID, format)
}
