package desktop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/desktop/desktoptest"
	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run/runtest"
)

const appPID = 10

// app is one program with windows and terminals.
type app struct {
	*desktop.Desktop
	t      *testing.T
	table  proctest.Table
	screen desktoptest.Screen
	runner *runtest.Runner
	tabs   int
}

// newApp gives the program a window for each title, with ids from "1". The last is active.
func newApp(t *testing.T, name string, titles ...string) *app {
	a := &app{t: t, runner: runtest.New(t)}
	a.Desktop = a.screen.Desktop(&a.table, a.runner)
	a.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: appPID}, Name: name}})
	for i, title := range titles {
		a.screen.Add(desktop.Window{ID: fmt.Sprint(i + 1), PID: appPID, Title: title})
	}
	return a
}

func (a *app) tab(holder int, cwd string, env map[string]string) proc.Process {
	a.tabs++
	pid := 100 + a.tabs
	return a.table.Add(proctest.Entry{
		Process: proc.Process{Ref: proc.Ref{PID: pid}, Parent: holder, Session: pid, TTY: fmt.Sprint("/no/such/pts/", pid)},
		Cwd:     cwd, Env: env,
	})
}

func (a *app) raise(p proc.Process) desktop.Raised {
	a.t.Helper()
	s := a.Survey()
	e, _ := s.Trace(a.t.Context(), p)
	raised, err := s.Raise(a.t.Context(), e)
	if err != nil {
		a.t.Fatal(err)
	}
	return raised
}

func (a *app) focus(p proc.Process) desktop.Focus {
	s := a.Survey()
	e, _ := s.Trace(a.t.Context(), p)
	return s.Focus(a.t.Context(), e)
}

func TestWindowIDTellsTheWindowsOfOneProcessApart(t *testing.T) {
	a := newApp(t, "xfce4-terminal", "", "")
	in := func(id string) proc.Process { return a.tab(appPID, "", map[string]string{"WINDOWID": id}) }
	alone, shared := in("1"), in("2")
	in("2")
	if a.focus(alone) != desktop.Elsewhere || a.focus(shared) != desktop.Unknown {
		t.Errorf("focus %v and %v", a.focus(alone), a.focus(shared))
	}
	if r := a.raise(alone); r.Note != "" || a.screen.Active() != "1" || a.focus(alone) != desktop.Here {
		t.Errorf("%+v", r)
	}
	if r := a.raise(shared); !strings.Contains(r.Note, "cannot choose the tab") || a.screen.Active() != "2" {
		t.Errorf("%+v", r)
	}
}

func TestAWindowIDInheritedFromAnotherEmulatorIsIgnored(t *testing.T) {
	a := newApp(t, "gnome-terminal-", "", "")
	a.screen.Add(desktop.Window{ID: "77", PID: 7})
	r := a.raise(a.tab(appPID, "", map[string]string{"WINDOWID": "77"}))
	if r.Window.PID != appPID || !strings.Contains(r.Note, "gnome-terminal; perch cannot tell which") {
		t.Errorf("%+v", r)
	}
}

func TestAnEditorsWindowIsFoundByItsProject(t *testing.T) {
	a := newApp(t, "code", "api.go - web - Visual Studio Code", "main.go - api - Visual Studio Code", "docs - Visual Studio Code", "a.md - docs - Visual Studio Code")
	helper := a.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 11}, Parent: appPID, Name: "code"}})
	if r := a.raise(a.tab(helper.PID, "/src/api/cmd", nil)); r.Window.ID != "2" || !strings.Contains(r.Note, "cannot choose the tab") {
		t.Errorf("%+v", r)
	}
	if r := a.raise(a.tab(helper.PID, "/src/docs", nil)); !strings.Contains(r.Note, "cannot tell which") {
		t.Errorf("%+v", r)
	}
	extension := a.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 12}, Parent: helper.PID, Name: "claude"}, Cwd: "/src/web"})
	if r := a.raise(extension); r.Window.ID != "1" || r.Note != "" || a.focus(extension) != desktop.Unknown {
		t.Errorf("%+v", r)
	}
}

func TestXwaylandRaisesWhatTheCompositorWillNot(t *testing.T) {
	a := newApp(t, "xterm", "")
	a.screen.Activate("")
	a.SystemOf = func(desktop.Session) desktop.System {
		return desktop.System{Lack: desktop.ErrNoWindowCalls, Fallback: &a.screen}
	}
	if r := a.raise(a.tab(appPID, "", nil)); r.Note != "" || a.screen.Active() != "1" {
		t.Errorf("%+v", r)
	}
}

func TestARaiseThroughXwaylandIsChecked(t *testing.T) {
	a := newApp(t, "xterm", "")
	a.SystemOf = func(desktop.Session) desktop.System {
		return desktop.System{Lack: desktop.ErrNoWindowCalls, Fallback: &a.screen}
	}
	s := a.Survey()
	e, _ := s.Trace(t.Context(), a.tab(appPID, "", nil))
	raised, _ := s.Raise(t.Context(), e)
	for active, missed := range map[string]bool{"1": false, "": true} {
		a.screen.Activate(active)
		if err := s.Confirm(t.Context(), e, raised); agent.Missed(err) != missed {
			t.Errorf("with %q in front: %v", active, err)
		}
	}
}

func TestWezTermPanes(t *testing.T) {
	a := newApp(t, "wezterm-gui", "")
	in := func(id string) proc.Process {
		return a.tab(appPID, "", map[string]string{"WEZTERM_PANE": id, "WEZTERM_UNIX_SOCKET": "/run/gui-sock-10"})
	}
	first, second := in("0"), in("3")
	a.runner.Expect("wezterm", "cli", "--no-auto-start", "activate-pane", "--pane-id", "3")
	if r := a.raise(second); r.Note != "" || a.runner.Ran()[0].Env[0] != "WEZTERM_UNIX_SOCKET=/run/gui-sock-10" {
		t.Errorf("%+v after %+v", r, a.runner.Ran())
	}
	for pane, want := range map[proc.Process]desktop.Focus{first: desktop.Here, second: desktop.Elsewhere} {
		a.runner.Expect("wezterm", "cli", "--no-auto-start", "list-clients", "--format", "json").
			Prints(`[{"pid": 99, "focused_pane_id": null}, {"pid": 10, "workspace": "default", "focused_pane_id": 0}]`)
		if got := a.focus(pane); got != want {
			t.Errorf("focus of %d is %v", pane.PID, got)
		}
	}
}

func TestAWezTermPaneInAnotherWorkspaceIsAMiss(t *testing.T) {
	a := newApp(t, "wezterm-gui", "")
	a.tab(appPID, "", nil)
	s := a.Survey()
	e, _ := s.Trace(t.Context(), a.tab(appPID, "", map[string]string{"WEZTERM_PANE": "3", "WEZTERM_UNIX_SOCKET": "/run/gui-sock-10"}))
	a.runner.Expect("wezterm", "cli", "--no-auto-start", "activate-pane", "--pane-id", "3")
	raised, _ := s.Raise(t.Context(), e)
	confirm := func(clients string) error {
		a.runner.Expect("wezterm", "cli", "--no-auto-start", "list-clients", "--format", "json").Prints(clients)
		return s.Confirm(t.Context(), e, raised)
	}
	if err := confirm(`[{"focused_pane_id": 0}]`); !agent.Missed(err) || !strings.Contains(err.Error(), "workspaces") {
		t.Errorf("with another pane in front: %v", err)
	}
	if err := confirm(`[]`); err == nil || agent.Missed(err) {
		t.Errorf("with no answer: %v", err)
	}
	if err := confirm(`[{"focused_pane_id": 3}]`); err != nil {
		t.Error(err)
	}
}

func TestAnotherEmulatorsVariablesChooseNoTab(t *testing.T) {
	a := newApp(t, "xfce4-terminal", "")
	inherited := map[string]string{"WEZTERM_PANE": "3", "WEZTERM_UNIX_SOCKET": "/run/gui-sock-7"}
	a.tab(appPID, "", inherited)
	if r := a.raise(a.tab(appPID, "", inherited)); r.TabChosen {
		t.Errorf("%+v", r)
	}
}

func TestATitleIsToldOnlyForATerminalThatHasItsWindowToItself(t *testing.T) {
	a := newApp(t, "xfce4-terminal", "alone", "the front tab's")
	in := func(id string) proc.Process { return a.tab(appPID, "", map[string]string{"WINDOWID": id}) }
	alone, shared, _ := in("1"), in("2"), in("2")
	got := a.Titles(t.Context(), []proc.Process{alone, shared})
	if got[alone.Ref].Text != "alone" || got[shared.Ref].Err == nil || got[shared.Ref].Text != "" {
		t.Errorf("got %+v", got)
	}
}

func TestTheSelfTestOfTabsNeedsTwoThatChangePlaces(t *testing.T) {
	for name, c := range map[string]struct {
		secondSocket string
		fronts       []string
		want         doctor.Status
	}{
		"both come forward": {"/run/a", []string{"0", "3"}, doctor.Passed},
		"the first stays":   {"/run/a", []string{"0", "0"}, doctor.Failed},
		"each is alone":     {"/run/b", nil, doctor.NotTried},
	} {
		synctest.Test(t, func(t *testing.T) {
			a := newApp(t, "wezterm-gui", "")
			first := a.tab(appPID, "", map[string]string{"WEZTERM_PANE": "0", "WEZTERM_UNIX_SOCKET": "/run/a"})
			second := a.tab(appPID, "", map[string]string{"WEZTERM_PANE": "3", "WEZTERM_UNIX_SOCKET": c.secondSocket})
			for i, front := range c.fronts {
				a.runner.Expect("wezterm", "cli", "--no-auto-start", "activate-pane", "--pane-id", []string{"0", "3"}[i])
				a.runner.Expect("wezterm", "cli", "--no-auto-start", "list-clients", "--format", "json").Prints(`[{"focused_pane_id": ` + front + `}]`)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond) // time for one look at each
			defer cancel()
			if got := a.TryTab(ctx, first, second); got.Status != c.want {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
}
