package desktop

import (
	"context"
	"strings"
	"testing"

	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

// fakeWindows follows Windows Terminal's source and issue threads; it is no recording.
type fakeWindows struct{ raised string }

func (*fakeWindows) Windows(context.Context) ([]Window, error) {
	const terminal = "CASCADIA_HOSTING_WINDOW_CLASS"
	return windowsAmong([]topLevel{
		{handle: 1, pid: 4, class: "CabinetWClass", title: "Downloads", visible: true},
		{handle: 2, pid: 8, class: terminal, title: "api", visible: true},
		{handle: 3, pid: 8, class: terminal, title: "web", visible: true},
		{handle: 4, pid: 100, class: pseudoConsoleClass, owner: 2, visible: true},
		{handle: 5, pid: 104, class: pseudoConsoleClass, owner: 3},
		{handle: 6, pid: 108, class: pseudoConsoleClass, owner: 3},
		{handle: 7, pid: 112, class: consoleClass, title: "cmd", visible: true},
		{handle: 8, pid: 116, class: consoleClass, title: "hidden"},
	}, 2, 4), nil
}

func (f *fakeWindows) Raise(_ context.Context, w Window) error {
	f.raised = w.ID
	return nil
}

func TestAConsoleIsFoundByItsWindowWhoeverStartedIt(t *testing.T) {
	table, screen := &proctest.Table{}, &fakeWindows{}
	d := &Desktop{Procs: table, Own: Session{"DISPLAY": "windows"}, SystemOf: func(Session) System { return System{Backend: screen} }}
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 4}, Name: "explorer"}})
	terminal := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 8}, Name: "windowsterminal"}})
	cases := []struct {
		shell        int
		window, note string
		focus        Focus
	}{
		{100, "2", "", Here},
		{104, "3", "cannot choose the tab", Elsewhere},
		{108, "3", "cannot choose the tab", Elsewhere},
		{112, "7", "", Elsewhere},
		{116, "", "", Elsewhere},
	}
	for _, c := range cases {
		p := proc.Process{Ref: proc.Ref{PID: c.shell}, Name: "cmd", Parent: 4, Session: c.shell, TTY: "no/console:" + string(rune(c.shell))}
		table.Add(proctest.Entry{Process: p})
		p.PID, p.Parent, p.Name = c.shell+1, c.shell, "claude"
		table.Add(proctest.Entry{Process: p})
	}
	for _, c := range cases {
		s := d.Survey()
		agent, _ := table.Get(c.shell + 1)
		e, _ := s.Trace(t.Context(), agent)
		screen.raised = ""
		raised, err := s.Raise(t.Context(), e)
		if screen.raised != c.window || (err == nil) != (c.window != "") || (raised.Note == "") != (c.note == "") || !strings.Contains(raised.Note, c.note) {
			t.Errorf("shell %d: raised %q with %q, %v", c.shell, screen.raised, raised.Note, err)
		}
		if focus := s.Focus(t.Context(), e); focus != c.focus {
			t.Errorf("shell %d: focus %v", c.shell, focus)
		}
		if tabs := s.Tabs(terminal); len(tabs) != 3 {
			t.Errorf("the terminal holds %v", tabs)
		}
	}
}
