package desktop

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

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
	name := helper.Name
	if strings.HasPrefix(name, "iTermServer") {
		name = "iTerm2"
	} else if name != "Warp" {
		return proc.Process{}, false
	}
	for _, w := range sc.windows {
		if app, err := s.Procs.Get(w.PID); err == nil && app.Name == name {
			return app, true
		}
	}
	return proc.Process{}, false
}
