package desktop

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"perch/core/sys/macos"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// quartz is what macOS tells any program, with no consent.
type quartz interface {
	// windows lists ordinary windows: those on the screen from front to back, or else those of every Space.
	windows(onScreen bool) []quartzWindow
	isActive(pid int) bool
	activate(pid int)
	// gestures counts the clicks and the presses of modifier keys so far.
	gestures() uint32
	away() bool
}

type quartzWindow struct{ number, pid int }

// activationWait covers the slide to another Space.
const activationWait = 700 * time.Millisecond

// mac lists each app as one window, since macOS lets no program raise, or read the title of, another's window.
type mac struct {
	quartz quartz
	procs  proc.Table
	runner run.Runner

	mu sync.Mutex
	// fronts has an entry for each app that has obeyed a script.
	fronts map[proc.Ref]frontAnswer
}

var _ Backend = (*mac)(nil)

func macSystem(q quartz, procs proc.Table, runner run.Runner) System {
	m := &mac{quartz: q, procs: procs, runner: runner, fronts: map[proc.Ref]frontAnswer{}}
	return System{Backend: m, AppsOnly: true, Away: func(context.Context) bool { return q.away() }}
}

// front is the window that has the keyboard. An app with no window can be active, and then none has.
func (m *mac) front() quartzWindow {
	if shown := m.quartz.windows(true); len(shown) > 0 && m.quartz.isActive(shown[0].pid) {
		return shown[0]
	}
	return quartzWindow{}
}

func (m *mac) Windows(context.Context) ([]Window, error) {
	front := m.front()
	var apps []Window
	for _, w := range m.quartz.windows(false) {
		if !slices.ContainsFunc(apps, func(app Window) bool { return app.PID == w.pid }) {
			apps = append(apps, Window{ID: strconv.Itoa(w.pid), PID: w.pid, Active: w.pid == front.pid})
		}
	}
	if len(apps) == 0 {
		return nil, errNoDisplay
	}
	return apps, nil
}

// Raise asks by pid first, which tells two runs of one app apart. Since macOS 14 that may be ignored, and it
// leaves a minimised window so; `open` has neither fault.
func (m *mac) Raise(ctx context.Context, w Window) error {
	m.quartz.activate(w.PID)
	if await(ctx, activationWait, func() bool { return m.front().pid == w.PID }) {
		return nil
	}
	exe, _ := m.procs.Exe(w.PID)
	bundle, _, bundled := strings.Cut(exe, ".app/Contents/MacOS/")
	if !bundled {
		return fmt.Errorf("macOS did not bring process %d forward", w.PID)
	}
	_, err := m.runner.Output(ctx, run.Command{Argv: []string{"open", "-a", bundle + ".app"}})
	return err
}

// appOfHelper finds the app of a process that holds terminals for it. iTerm2's outlives the run that started it.
func (s *Survey) appOfHelper(sc *screen, helper proc.Process) (proc.Process, bool) {
	for _, spec := range emulators {
		if spec.helper == "" || !strings.HasPrefix(helper.Name, spec.helper) {
			continue
		}
		for _, w := range sc.windows {
			if app, err := s.Procs.Get(w.PID); err == nil && spec.RunsAs(app.Name) {
				return app, true
			}
		}
	}
	return proc.Process{}, false
}

var errNoSuchTab = errors.New("the emulator lists no such tab")

// scriptedTab is a terminal that AppleScript finds by its tty.
type scriptedTab struct {
	*mac
	script   macos.Script
	app      proc.Ref
	tty      string
	siblings int
}

func tabsByScript(source string) func(tabFacts) tab {
	return func(f tabFacts) tab {
		m, onMac := f.screen.Backend.(*mac)
		if !onMac {
			return nil
		}
		return scriptedTab{mac: m, script: macos.Script{App: f.title, Source: source}, app: f.App.Ref, tty: f.Tab.TTY, siblings: f.siblings}
	}
}

func (t scriptedTab) identity() tabIdentity { return tabIdentity{id: t.tty, group: t.script.App} }

func (t scriptedTab) choose(ctx context.Context) error { return t.show(ctx, t.tty) }

func (t scriptedTab) show(ctx context.Context, terminal string) error {
	result, err := t.script.Run(ctx, t.runner, macos.ConsentWait, "show", terminal)
	if err != nil {
		return err
	}
	if result != "shown" {
		return errNoSuchTab
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fronts[t.app] = frontAnswer{}
	return nil
}

// frontAnswer is an app's word on its front tab. That stands until something happens that can change tabs.
type frontAnswer struct {
	tty  string
	when frontState
}

type frontState struct {
	window   quartzWindow
	gestures uint32
	tabs     int
}

// front asks only an app that has obeyed a jump's script, so that merely watching never brings up the question of consent.
func (t scriptedTab) front(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := frontState{window: t.mac.front(), gestures: t.quartz.gestures(), tabs: t.siblings}
	last, obeys := t.fronts[t.app]
	if !obeys || last.when == now {
		return last.tty, nil
	}
	tty, err := t.script.Run(ctx, t.runner, callTimeout, "front")
	t.fronts[t.app] = frontAnswer{tty: tty, when: now}
	if err != nil && !errors.Is(err, run.ErrTimeout) {
		delete(t.fronts, t.app)
	}
	return tty, err
}

// ghosttyTab falls back on the title, since Ghostty tells no tty up to 1.3.1.
type ghosttyTab struct{ scriptedTab }

func tabsByScriptOrTitle(source string) func(tabFacts) tab {
	return func(f tabFacts) tab {
		if scripted, ok := tabsByScript(source)(f).(scriptedTab); ok {
			return ghosttyTab{scripted}
		}
		return nil
	}
}

func (t ghosttyTab) choose(ctx context.Context) error {
	if err := t.scriptedTab.choose(ctx); !errors.Is(err, errNoSuchTab) {
		return err
	}
	marked, ok := findByTitle(ctx, t.tty, t.titles(ctx), func() ([]Window, error) { return t.titles(ctx), nil })
	if !ok {
		return errNoSuchTab
	}
	return t.show(ctx, marked.ID)
}

func (t ghosttyTab) titles(ctx context.Context) []Window {
	listing, _ := t.script.Run(ctx, t.runner, callTimeout, "titles")
	var terminals []Window
	for line := range strings.SplitSeq(listing, "\n") {
		id, title, _ := strings.Cut(line, " ")
		terminals = append(terminals, Window{ID: id, Title: title})
	}
	return terminals
}

// warpTab is a Warp session, which comes forward when its address is opened.
type warpTab struct {
	runner run.Runner
	link   string
}

// warpLink is checked since `open` would start whatever an address names.
var warpLink = regexp.MustCompile(`^warp[a-z]*://session/[\w-]+$`)

func newWarpTab(f tabFacts) tab {
	link := f.markers["WARP_FOCUS_URL"]
	if _, onMac := f.screen.Backend.(*mac); !onMac || !warpLink.MatchString(link) {
		return nil
	}
	return warpTab{runner: f.Runner, link: link}
}

func (w warpTab) identity() tabIdentity { return tabIdentity{id: w.link, group: "Warp"} }

func (w warpTab) choose(ctx context.Context) error {
	_, err := w.runner.Output(ctx, run.Command{Argv: []string{"open", w.link}})
	return err
}

func (warpTab) front(context.Context) (string, error) {
	return "", errors.New("nothing says which of Warp's sessions is in front")
}
