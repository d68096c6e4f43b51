package launchers

import (
	"context"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/sys/doctor"
	"perch/core/sys/macos"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/core/sys/text"
	"perch/core/sys/trial"
)

// WindowTrial is the self-test of new terminals, and of raising them.
type WindowTrial struct {
	*Jumper
	// Scratch is a folder of the test's own.
	Scratch string
	// Agents only tell which emulator the person uses.
	Agents []agent.Agent
	// ShellEnviron is the login shell's environment.
	ShellEnviron func() ([]string, error)
	Attended     bool
}

// Try opens two terminals as a jump would, goes from one to the other, closes them and gives the focus back.
func (w WindowTrial) Try(ctx context.Context) []doctor.Finding {
	onlyTerminal := func(f doctor.Finding) []doctor.Finding {
		findings := []doctor.Finding{f}
		for _, name := range []string{"PATH", "window", "tab", "focus"} {
			findings = append(findings, doctor.Skip(name, "it needs a new terminal"))
		}
		return findings
	}
	const name, cure = "terminal", "Install a terminal emulator, or name one that works as terminal in the settings."
	if !w.Desktop.Own.Graphical() {
		return onlyTerminal(doctor.Fail(name, "the tray runs in no graphical session", "Quit perch, and start it on the desktop.", nil))
	}
	t, err := w.chooseTerminal(w.Desktop.Own, w.operation().emulatorsInUse(ctx, w.Agents))
	if err != nil {
		return onlyTerminal(doctor.Fail(name, err.Error(), cure, nil))
	}
	program := filepath.Base(t.program)
	if runtime.GOOS == "darwin" && !t.MayDrive(macos.ConsentFor, w.Attended) {
		return onlyTerminal(doctor.Skip(name, "perch has no consent to control "+t.App.Title))
	}

	before, _, _ := w.Desktop.Survey().Active(ctx)
	var opened []openedChild
	for range 2 {
		child, err := w.open(ctx, t)
		if child.process.PID == 0 {
			child.End()
			w.closeAll(ctx, t, opened, before)
			return onlyTerminal(doctor.Fail(name, program+" did not run a command", cure, err))
		}
		opened = append(opened, child)
	}
	findings := []doctor.Finding{doctor.Pass(name, program+" opened, and ran a command"), w.comparePath(opened[0].path)}
	findings = append(findings, w.tryRaise(ctx, opened[0].process, opened[1].process)...)
	return append(findings, w.closeAll(ctx, t, opened, before))
}

// openedChild is a child in a terminal of its own. It has no process if it did not start.
type openedChild struct {
	trial.Child
	process proc.Process
	path    string
}

func (w WindowTrial) open(ctx context.Context, t terminal) (child openedChild, err error) {
	child.Child = trial.NewChild(w.Scratch)
	argv := t.withLoginShell(runtime.GOOS, child.Argv(run.Surviving(w.Runner, w.Self)))
	if err := w.start(ctx, t, run.Command{Argv: argv, Env: w.Desktop.Own.Environ(), Unset: w.inherited()}); err != nil {
		return child, err
	}
	if greeting, started := child.Await(ctx); started {
		child.path = greeting.Path
		child.process, err = w.Procs.Get(greeting.PID)
	}
	return child, err
}

// comparePath names no folder, since the report holds no variable's value.
func (w WindowTrial) comparePath(path string) doctor.Finding {
	const name = "PATH"
	if runtime.GOOS == "windows" {
		return doctor.Skip(name, "Windows gives every program the same")
	}
	environ, err := w.ShellEnviron()
	if err != nil {
		return doctor.Fail(name, "the login shell does not give its PATH", "Set SHELL, and see that the shell starts within five seconds.", err)
	}
	if missing := trial.MissingFolders(path, environ); missing > 0 {
		return doctor.Fail(name, "a new terminal lacks "+text.Count(missing, "folder")+" of the login shell's PATH",
			"If you have changed PATH since perch started, start perch again. Otherwise name another terminal in the settings.", nil)
	}
	return doctor.Pass(name, "a new terminal has all of the login shell's")
}

func (w WindowTrial) tryRaise(ctx context.Context, older, newer proc.Process) []doctor.Finding {
	window := w.Desktop.TryRaise(ctx, newer, older)
	if window.Status != doctor.Passed {
		return []doctor.Finding{window, doctor.Skip("tab", "it needs a raised window")}
	}
	return []doctor.Finding{window, w.Desktop.TryTab(ctx, newer, older)}
}

// closeAll ends the terminals and returns to the window that had the focus, also once ctx has ended.
func (w WindowTrial) closeAll(ctx context.Context, t terminal, opened []openedChild, before desktop.Window) doctor.Finding {
	const name, closeWait = "focus", 10 * time.Second
	ctx = context.WithoutCancel(ctx)
	for _, child := range opened {
		child.End()
	}
	for _, child := range opened {
		doctor.Await(ctx, closeWait, func() bool {
			_, err := proc.Find(w.Procs, child.process.Ref)
			return err != nil
		})
		if err := w.Desktop.CloseEnded(ctx, t.EmulatorSpec, child.Title()); err != nil {
			slog.Warn("cannot close a terminal of the self-test", "error", run.WithoutOutput(err))
		}
	}
	if before.ID == "" || len(opened) == 0 {
		return doctor.Skip(name, "no window is known to have had it")
	}
	// A window that closes later would pass the focus on again. One that is set to stay open is left to the person.
	doctor.Await(ctx, 2*time.Second, func() bool {
		active, _, _ := w.Desktop.Survey().Active(ctx)
		return !slices.ContainsFunc(opened, func(child openedChild) bool { return active.Title == child.Title() })
	})
	err := w.Desktop.Survey().RaiseWindow(ctx, before.ID, before.PID)
	if !doctor.Await(ctx, closeWait, func() bool {
		active, _, _ := w.Desktop.Survey().Active(ctx)
		return active.ID == before.ID
	}) {
		return doctor.Fail(name, "the window that had it did not get it back", "Unless that window has closed, please report it.", err)
	}
	return doctor.Pass(name, "given back to the window that had it")
}
