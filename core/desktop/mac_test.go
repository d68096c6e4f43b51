package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
	"perch/core/sys/run/runtest"
)

// The process trees and osascript's answers here follow the apps' documentation and source; none is a recording.

const macApp, macBrowser = 10, 20

// fakeMac has one terminal app, on another Space, and a browser in front.
type fakeMac struct {
	*Desktop
	t       *testing.T
	table   proctest.Table
	runner  *runtest.Runner
	active  int
	clicks  uint32
	ignores bool
	tabs    int
}

func newMac(t *testing.T, app string) *fakeMac {
	m := &fakeMac{t: t, runner: runtest.New(t), active: macBrowser}
	m.use(m.runner)
	m.add(macApp, 1, app)
	return m
}

func (m *fakeMac) use(runner run.Runner) {
	system := macSystem(m, &m.table, runner)
	m.Desktop = &Desktop{Procs: &m.table, Runner: runner, Own: Session{"DISPLAY": "mac"}, SystemOf: func(Session) System { return system }}
}

func (m *fakeMac) windows(onScreen bool) []quartzWindow {
	if onScreen {
		return []quartzWindow{{1, m.active}}
	}
	return []quartzWindow{{2, macApp}, {3, macApp}, {4, macBrowser}}
}
func (m *fakeMac) isActive(pid int) bool { return pid == m.active }
func (m *fakeMac) gestures() uint32      { return m.clicks }
func (m *fakeMac) presence() Presence    { return Presence{} }
func (m *fakeMac) activate(pid int) {
	if !m.ignores {
		m.active = pid
	}
}

func (m *fakeMac) add(pid, parent int, name string) int {
	m.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: pid}, Parent: parent, Name: name}, Exe: "/Applications/My Term.app/Contents/MacOS/" + name})
	return pid
}

func (m *fakeMac) tab(holder int, tty string, env map[string]string) proc.Process {
	m.tabs++
	pid := 100 + m.tabs
	return m.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: pid}, Parent: holder, Session: pid, TTY: tty}, Env: env})
}

func (m *fakeMac) raise(p proc.Process) string {
	m.t.Helper()
	s := m.Survey()
	e, _ := s.Trace(m.t.Context(), p)
	raised, err := s.Raise(m.t.Context(), e)
	if err != nil || m.active != macApp && !m.ignores {
		m.t.Fatalf("process %d is active: %v", m.active, err)
	}
	return raised.Note
}

func (m *fakeMac) expectFocus(p proc.Process, want Focus) {
	m.t.Helper()
	s := m.Survey()
	e, _ := s.Trace(m.t.Context(), p)
	if got := s.Focus(m.t.Context(), e); got != want {
		m.t.Errorf("focus of %s is %v, want %v", p.TTY, got, want)
	}
}

func TestAMacTabIsRaisedAndItsFocusIsAskedOnlyAfterAGesture(t *testing.T) {
	m := newMac(t, "Terminal")
	api, web := m.tab(macApp, "/dev/ttys001", nil), m.tab(macApp, "/dev/ttys002", nil)
	m.expectFocus(api, Elsewhere)
	m.active = macApp
	m.expectFocus(api, Unknown)

	m.runner.Expect("osascript", "-", "show", api.TTY).Prints("shown\n")
	if note := m.raise(api); note != "" || string(m.runner.Ran()[0].Stdin) != terminalTabsScript {
		t.Errorf("note %q after %v", note, m.runner.Ran())
	}
	m.runner.Expect("osascript", "-", "front").Prints(api.TTY + "\n")
	for range 3 {
		m.expectFocus(api, Here)
		m.expectFocus(web, Elsewhere)
	}
	m.clicks++
	m.runner.Expect("osascript", "-", "front").Prints(web.TTY + "\n")
	m.expectFocus(api, Elsewhere)

	m.clicks++
	m.runner.Expect("osascript", "-", "front").Fails(denial)
	m.expectFocus(web, Unknown)
	m.clicks++
	m.expectFocus(web, Unknown)
}

func (m *fakeMac) expectTitles(terminals []proc.Process, want ...string) {
	m.t.Helper()
	titles := m.Titles(m.t.Context(), terminals)
	for i, p := range terminals {
		if got := titles[p.Ref]; got.Text != want[i] || (got.Err != nil) != (want[i] == "") {
			m.t.Errorf("the title of terminal %d is %+v, want %q", i, got, want[i])
		}
	}
}

// writtenAt makes a file that stands for a terminal.
func writtenAt(t *testing.T, path string, at time.Time) string {
	t.Helper()
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, at, at)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAMacTitleIsAskedOnlyWithConsentAndAfterAWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not tell when a terminal was written to")
	}
	t.Chdir(t.TempDir())
	m := newMac(t, "iTerm2")
	earlier := time.Now().Add(-time.Hour)
	api := m.tab(macApp, writtenAt(t, "api", earlier), nil)
	m.expectTitles([]proc.Process{api}, "")

	both := []proc.Process{api, m.tab(macApp, writtenAt(t, "web", earlier), nil)}
	m.runner.Expect("osascript", "-", "show", "api").Prints("shown\n")
	m.raise(api)
	m.runner.Expect("osascript", "-", "titles").Prints("api ◇ Ready\nweb \n\n")
	for range 3 {
		m.expectTitles(both, "◇ Ready", "")
	}

	writtenAt(t, "api", time.Now())
	writtenAt(t, "web", time.Now())
	m.runner.Expect("osascript", "-", "titles").Prints("api ✋ Action Required\nweb ✦ Working\n\n")
	m.expectTitles(both, "✋ Action Required", "✦ Working")

	m.runner.Expect("osascript", "-", "titles").Fails(run.ErrTimeout)
	for range 2 {
		m.expectTitles(both, "", "")
	}
}

func TestAMacAppWithNoScriptHasNoReadableTitle(t *testing.T) {
	m := newMac(t, "alacritty")
	m.expectTitles([]proc.Process{m.tab(macApp, "/dev/ttys001", nil)}, "")
}

func TestITerm2ShowsTheTabOfATmuxPaneOnceItHasMadeIt(t *testing.T) {
	m := newMac(t, "iTerm2")
	s := m.Survey()
	gateway, _ := s.Trace(t.Context(), m.tab(macApp, "/dev/ttys001", nil))
	e, _ := gateway.WithTmuxPane("%3")
	m.runner.Expect("osascript", "-", "show", "%3").Prints("\n")
	m.runner.Expect("osascript", "-", "show", "%3").Prints("shown\n")
	raised, err := s.Raise(t.Context(), e)
	if err != nil || raised.Note != "" {
		t.Fatalf("%+v, %v", raised, err)
	}
	for _, front := range []string{"%4", "%3"} {
		m.runner.Expect("osascript", "-", "front").Prints(front + "\n")
		if err := s.Confirm(t.Context(), e, raised); (err == nil) != (front == "%3") {
			t.Errorf("with %s in front: %v", front, err)
		}
	}
}

var denial = &run.ExitError{Program: "osascript", Code: 1, Message: "301:308: execution error: Not authorized to send Apple events to iTerm. (-1743)"}

func TestWithNoConsentTheAppIsRaisedAndTheCureIsNamed(t *testing.T) {
	m := newMac(t, "iTerm2")
	// Its server was started by an earlier run, so the one tab below the app is another.
	api := m.tab(m.add(5, 1, "iTermServer-3.5."), "/dev/ttys001", nil)
	m.tab(macApp, "/dev/ttys002", nil)
	m.runner.Expect("osascript", "-", "show", api.TTY).Fails(denial)
	if note := m.raise(api); !strings.Contains(note, "control iTerm2") || !strings.Contains(note, "Automation") {
		t.Errorf("note %q", note)
	}
}

func TestAnAppThatMacOSDoesNotActivateIsOpened(t *testing.T) {
	m := newMac(t, "alacritty")
	m.ignores = true
	m.runner.Expect("open", "-a", "/Applications/My Term.app")
	if note := m.raise(m.tab(macApp, "/dev/ttys001", nil)); note != "" {
		t.Errorf("note %q", note)
	}
}

func TestWarpOpensOnlyItsOwnAddresses(t *testing.T) {
	m := newMac(t, "Warp")
	server := m.add(11, macApp, "Warp")
	good := m.tab(server, "/dev/ttys001", map[string]string{"WARP_FOCUS_URL": "warp://session/0a1b"})
	odd := m.tab(server, "/dev/ttys002", map[string]string{"WARP_FOCUS_URL": "/Applications/Chess.app"})
	m.runner.Expect("open", "warp://session/0a1b")
	if exact, other := m.raise(good), m.raise(odd); exact != "" || !strings.Contains(other, "cannot choose the tab") {
		t.Errorf("notes %q and %q", exact, other)
	}
}

// oldGhostty knows no ttys. Its second terminal takes its title from a file.
type oldGhostty struct {
	run.Runner
	tty, shown string
}

func (g *oldGhostty) titlesWritten() (titles []string) {
	written, _ := os.ReadFile(g.tty)
	for _, match := range regexp.MustCompile("\x1b]2;(.*?)\a").FindAllSubmatch(written, -1) {
		titles = append(titles, string(match[1]))
	}
	return titles
}

func (g *oldGhostty) Output(_ context.Context, c run.Command) ([]byte, error) {
	if c.Argv[2] == "titles" {
		titles := append([]string{"same title"}, g.titlesWritten()...)
		return fmt.Appendf(nil, "A same title\nB %s\n\n", titles[len(titles)-1]), nil
	}
	if slices.Contains([]string{"A", "B"}, c.Argv[3]) {
		g.shown = c.Argv[3]
		return []byte("shown\n"), nil
	}
	return []byte("\n"), nil
}

func TestAGhosttyWithNoTTYsIsSearchedByTitle(t *testing.T) {
	m, ghostty := newMac(t, "ghostty"), &oldGhostty{tty: filepath.Join(t.TempDir(), "tty")}
	if err := os.WriteFile(ghostty.tty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	m.use(ghostty)
	other, shown := m.tab(macApp, "/dev/ttys001", nil), m.tab(macApp, ghostty.tty, nil)
	note := m.raise(shown)
	m.expectTitles([]proc.Process{other, shown}, "", "same title")
	if titles := ghostty.titlesWritten(); note != "" || ghostty.shown != "B" || titles[len(titles)-1] != "same title" {
		t.Errorf("note %q, showed %q, wrote the titles %q", note, ghostty.shown, titles)
	}
}
