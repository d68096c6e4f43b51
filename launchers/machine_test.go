package launchers

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/desktop/desktoptest"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
)

// machine is a process table, a screen, a multiplexer and a runner that agree with each other.
type machine struct {
	*Jumper
	t      *testing.T
	table  proctest.Table
	screen desktoptest.Screen

	mu        sync.Mutex
	lastPID   int
	installed []string
	started   []run.Command
	// onStart plays the terminal that was started.
	onStart func() error
	clients []*fakeClient
	viewers []proc.Process
	// muxCalls counts what would start a program in a real multiplexer.
	muxCalls int
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, lastPID: 100, installed: []string{"xterm"}}
	m.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 1}, Name: "init"}})
	m.Jumper = &Jumper{
		TerminalAdvice: map[string]string{"claude": "Try the left arrow"},
		Procs:          &m.table, Runner: m, Muxes: mux.Set{m}, Desktop: m.screen.Desktop(&m.table, m),
		Jobs: map[string]harness.Jobs{"claude": fakeJobs{m}}, Self: "/opt/perch", Dir: t.TempDir(),
		Terminal: "xterm", // which only Linux would choose by itself
	}
	return m
}

func (m *machine) spawn(name string, p proc.Process, ownTerminal bool) proc.Process {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastPID++
	p.Parent, p.Ref, p.Name = p.PID, proc.Ref{PID: m.lastPID}, name
	if ownTerminal {
		p.Session, p.TTY = p.PID, fmt.Sprint("/no/such/pts/", p.PID)
	}
	p.Group, p.Foreground = p.PID, p.PID
	return m.table.Add(proctest.Entry{Process: p})
}

// daemon starts a process with no terminal; child one in its parent's foreground; shell one on a new terminal.
func (m *machine) daemon(name string) proc.Process {
	return m.spawn(name, proc.Process{Ref: proc.Ref{PID: 1}}, false)
}

func (m *machine) child(parent proc.Process, name string) proc.Process {
	return m.spawn(name, parent, false)
}

func (m *machine) shell(holder proc.Process) proc.Process { return m.spawn("bash", holder, true) }

// window gives an app a window, whose id is its pid, and returns a shell in it.
func (m *machine) window(app proc.Process) proc.Process {
	m.screen.Add(desktop.Window{ID: strconv.Itoa(app.PID), PID: app.PID})
	return m.shell(app)
}

func (m *machine) xterm() proc.Process { return m.window(m.daemon("xterm")) }

func (m *machine) xtermBehind() proc.Process {
	defer m.screen.Activate(m.screen.Active())
	return m.xterm()
}

func (m *machine) browser() string {
	m.screen.Add(desktop.Window{ID: "browser", PID: m.daemon("firefox").PID})
	return "browser"
}

func windowOf(shell proc.Process) string { return strconv.Itoa(shell.Parent) }

func (m *machine) agentIn(shell proc.Process) agent.Agent {
	p := m.child(shell, "claude")
	return agent.Agent{
		ID: agent.ID(fmt.Sprint("agent", p.PID)), Harness: "claude", PID: p.PID,
		Local: agent.Local{Start: p.Start}, Place: agent.Place{Kind: agent.PlaceTerminal},
	}
}

func job() agent.Agent {
	return agent.Agent{ID: "job", Harness: "claude", Place: agent.Place{Kind: agent.PlaceBackground}, Local: agent.Local{Job: &agent.Job{ID: "1234"}}}
}

func (m *machine) mustJump(a agent.Agent) {
	m.t.Helper()
	if _, note, err := m.Jump(m.t.Context(), a, []agent.Agent{a}); note != "" || err != nil {
		m.t.Fatalf("note %q, error %v", note, err)
	}
}

func (m *machine) wantActive(id string) {
	m.t.Helper()
	if got := m.screen.Active(); got != id {
		m.t.Errorf("window %s is active, want %s", got, id)
	}
}

func (m *machine) Output(context.Context, run.Command) ([]byte, error) {
	return nil, errors.New("unexpected")
}

func (m *machine) Start(c run.Command) error {
	m.mu.Lock()
	m.started = append(m.started, c)
	m.mu.Unlock()
	if m.onStart == nil {
		m.t.Errorf("started %q", c.Argv)
		return errors.New("unexpected")
	}
	return m.onStart()
}

func (m *machine) Look(name string) (string, error) {
	if !slices.Contains(m.installed, name) {
		return "", exec.ErrNotFound
	}
	return name, nil
}

type fakeJobs struct{ *machine }

func (fakeJobs) Attach(a agent.Agent) run.Command {
	return run.Command{Argv: []string{"claude", "attach", a.Local.Job.ID}}
}

func (j fakeJobs) Viewers(agent.Agent) []proc.Process {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.viewers)
}

// In the fake multiplexer a server is a process named tmux, and a pane is a shell that it holds.
type fakeClient struct {
	pid         int
	on          proc.Process
	lastInput   time.Time
	hostFocused bool
	// stuck makes it ignore a Focus.
	stuck, control, remote bool
}

func (m *machine) attach(terminal, pane proc.Process) *fakeClient {
	c := &fakeClient{pid: m.child(terminal, "tmux: client").PID, on: pane}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clients = append(m.clients, c)
	return c
}

func (*machine) Kind() agent.PlaceKind { return "tmux" }

func (*machine) Variables() mux.Variables { return mux.Variables{Markers: []string{"TMUX"}} }

func (m *machine) Locate(_ context.Context, s mux.Subject) (mux.Pane, error) {
	holder, _ := proc.Holder(&m.table, s.Process)
	if holder.Name != "tmux" {
		return nil, mux.ErrOutside
	}
	first, err := m.table.Get(s.Process.Session)
	defer m.call()()
	return fakePane{m, first}, err
}

func (m *machine) call() (done func()) {
	m.mu.Lock()
	m.muxCalls++
	return m.mu.Unlock
}

type fakePane struct {
	m     *machine
	first proc.Process
}

func (p fakePane) Place() agent.Place { return agent.Place{Kind: "tmux"} }
func (p fakePane) Server() string     { return strconv.Itoa(p.first.Parent) }

func (p fakePane) Attach(context.Context) (run.Command, error) {
	return run.Command{Argv: []string{"tmux", "attach"}}, nil
}

func (p fakePane) Clients(context.Context) ([]mux.Client, error) {
	defer p.m.call()()
	var clients []mux.Client
	for i, c := range p.m.clients {
		if on := c.on.PID == p.first.PID; c.on.Parent == p.first.Parent {
			client := mux.Client{ID: strconv.Itoa(i), PID: c.pid, OnPane: on, OnSession: on, LastInput: c.lastInput, WindowFocused: c.hostFocused, Remote: c.remote}
			if c.control {
				client.Control = "%1"
			}
			clients = append(clients, client)
		}
	}
	return clients, nil
}

func (p fakePane) client(c mux.Client) *fakeClient {
	i, _ := strconv.Atoi(c.ID)
	return p.m.clients[i]
}

func (p fakePane) Focus(_ context.Context, c mux.Client) error {
	defer p.m.call()()
	if !p.client(c).stuck {
		p.client(c).on = p.first
	}
	return nil
}

func (p fakePane) Showing(_ context.Context, c mux.Client) (int, error) {
	defer p.m.call()()
	return p.client(c).on.PID, nil
}
