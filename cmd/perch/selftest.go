package main

// This file is `perch doctor --live`. The trials run in the tray, since a system's consent belongs to that process.

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/core/api/control"
	"perch/core/desktop"
	"perch/core/sys/doctor"
	"perch/core/sys/files"
	"perch/core/sys/macos"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/core/sys/text"
	"perch/core/sys/trial"
	"perch/launchers"
	"perch/launchers/login"
	"perch/tray"
)

func (a *app) doctorLive(asJSON bool) error {
	client, err := control.Dial(a.address)
	if errors.Is(err, control.ErrNotRunning) {
		return errors.New("the self-test runs in the tray, and none is running; start `perch`, and try again")
	}
	if err != nil {
		return err
	}
	defer client.Close()
	if !client.Tray {
		return errors.New("the self-test runs in the tray, and perch is running as a daemon; run `perch quit` and then `perch`, and try again")
	}
	attended := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	if attended {
		a.say("Two windows will open and close. Leave them alone, and then click the notification that asks for it.")
	}
	report, err := client.SelfTest(a.ctx, attended)
	if errors.Is(err, control.ErrNoSelfTest) {
		return fmt.Errorf("%w; run `perch quit` and then `perch`, and try again", err)
	}
	if err != nil {
		return err
	}
	if err := a.printReport(report, asJSON); err != nil {
		return err
	}
	if report.Count(doctor.Failed) > 0 {
		return errors.New("the self-test failed")
	}
	return nil
}

// selfTests lets one test run at a time, and none before the tray is up or after it has gone.
type selfTests struct {
	// ready is closed once desk is set.
	ready chan struct{}
	desk  *desk
	// busy is held for the length of a test.
	busy sync.Mutex
}

func (s *selfTests) open(d *desk) {
	s.desk = d
	close(s.ready)
}

// close waits for a test to clean up.
func (s *selfTests) close() { s.busy.Lock() }

func (s *selfTests) run(ctx context.Context, attended bool) (doctor.Report, error) {
	select {
	case <-s.ready:
	case <-ctx.Done():
	case <-time.After(trial.StartWait):
		return doctor.Report{}, errors.New("the tray has not finished starting; `perch doctor` may say why")
	}
	if ctx.Err() != nil {
		return doctor.Report{}, errSelfTestCut
	}
	if !s.busy.TryLock() {
		return doctor.Report{}, errors.New("a self-test is running already")
	}
	defer s.busy.Unlock()
	return s.desk.selfTest(ctx, attended)
}

var errSelfTestCut = errors.New("perch quit during the self-test")

func (d *desk) selfTest(ctx context.Context, attended bool) (doctor.Report, error) {
	scratch := filepath.Join(d.state.Dir, "self-test")
	defer os.RemoveAll(scratch)
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return doctor.Report{}, fmt.Errorf("the self-test has nowhere to write: %w", err)
	}
	report := doctor.Try(ctx, d.redactor(), d.trials(scratch, attended)...)
	if ctx.Err() != nil {
		return report, errSelfTestCut
	}
	slog.Info("self-test done", "result", report.Tally())
	return report, nil
}

func (d *desk) trials(scratch string, attended bool) []doctor.Trial {
	const short, long = 30 * time.Second, 90 * time.Second
	one := func(try func(context.Context) doctor.Finding) doctor.Check {
		return func(ctx context.Context) []doctor.Finding { return []doctor.Finding{try(ctx)} }
	}
	processes := trial.Processes{Table: d.table, Scan: proc.NewScanner().Scan, AwaitExit: proc.AwaitExit}
	windows := launchers.WindowTrial{Jumper: d.jumper, Scratch: scratch, Agents: d.watcher.Latest().Here().Agents, ShellEnviron: d.shell.Environ, Attended: attended}
	trials := []doctor.Trial{{Name: "tray", Limit: short, Try: one(d.tryCrashes)}}
	if runtime.GOOS == "darwin" {
		trials = append(trials,
			doctor.Trial{Name: "bundle", Limit: short, Try: func(ctx context.Context) []doctor.Finding {
				return trial.TryBundle(ctx, d.runner, files.Resolve(d.self))
			}},
			doctor.Trial{Name: "automation", Limit: long, Try: func(context.Context) []doctor.Finding {
				return desktop.TryAutomation(macos.ConsentFor, attended)
			}},
		)
	}
	return append(trials, []doctor.Trial{
		{Name: "process", Limit: short, Try: func(ctx context.Context) []doctor.Finding {
			return processes.Try(ctx, d.runner, run.Surviving(d.runner, d.self), scratch)
		}},
		{Name: "file events", Limit: short, Try: one(func(ctx context.Context) doctor.Finding { return trial.TryFileEvents(ctx, scratch) })},
		{Name: "icon", Limit: short, Try: one(tray.TryIcon)},
		{Name: "login item", Limit: short, Try: one(d.tryLogin)},
		{Name: "terminal", Limit: long, Try: windows.Try},
		{Name: "notification", Limit: short, Try: func(ctx context.Context) []doctor.Finding { return d.notifier.Try(ctx, attended) }},
	}...)
}

// tryCrashes also says which perch is on trial.
func (d *desk) tryCrashes(context.Context) doctor.Finding {
	const name, cure = "tray", "Please report it, with that file. This line passes again after a week."
	self := fmt.Sprintf("perch %s for %s/%s", build(), runtime.GOOS, runtime.GOARCH)
	if crash, found := d.log.LastCrash(); found && time.Since(crash.At) < recentCrash {
		return doctor.Fail(name, self+"; perch crashed "+describeCrash(crash, d.log), cure, nil)
	}
	if report, at := trial.LastCrashReport(d.home); time.Since(at) < recentCrash {
		return doctor.Fail(name, self+"; macOS has a report of a crash in "+report, cure, nil)
	}
	return doctor.Pass(name, self+", with no crash in the last week")
}

// tryLogin runs the login item's program with as little as it gets at login, and has it look for what the tray has found.
func (d *desk) tryLogin(ctx context.Context) doctor.Finding {
	const name, cure = "login item", "Run `perch login on` again."
	program, err := d.loginState()
	switch {
	case err != nil:
		return doctor.Fail(name, d.loginItem().Where()+" names no program that exists", cure, nil)
	case program == "":
		return doctor.Finding{Name: name, Status: doctor.NotTried, Detail: "launch at login is off", Cure: "Run `perch login on`."}
	}
	find := run.Command{Argv: []string{files.WithConsole(program), findCommand}, Timeout: trial.StartWait}
	if runtime.GOOS != "windows" {
		find = find.WithOnly(loginVariables())
	}
	output, err := d.runner.Output(ctx, find)
	if err != nil {
		return doctor.Fail(name, program+" does not run, or is an older perch", cure, err)
	}
	lost := slices.DeleteFunc(d.programsFound(), func(name string) bool { return slices.Contains(strings.Fields(string(output)), name) })
	if len(lost) > 0 {
		return doctor.Fail(name, "at login, perch would not find "+strings.Join(lost, ", "), "Give each path under [paths] in the settings.", nil)
	}
	if advice := login.Advice(os.Getenv, program); advice != "" {
		return doctor.Finding{Name: name, Status: doctor.NotTried, Detail: program + " runs, but this desktop may not start it", Cure: advice}
	}
	return doctor.Pass(name, program+" runs with a bare PATH, and finds the same programs")
}

// loginVariables is what launchd gives a login item, and where perch's files are. Linux desktops give no less.
func loginVariables() map[string]string {
	env := map[string]string{"PATH": "/usr/bin:/bin:/usr/sbin:/sbin"}
	for _, name := range []string{"HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"} {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}

// programsFound names the agent programs and multiplexers that this process can find.
func (a *app) programsFound() (found []string) {
	var needed []doctor.Program
	for _, p := range a.programs {
		needed = append(needed, doctor.ProgramsOf(p.Observer.Name(), p.Observer)...)
	}
	for _, m := range a.muxes {
		needed = append(needed, doctor.ProgramsOf(string(m.Kind()), m)...)
	}
	for _, p := range needed {
		if _, err := a.runner.Look(p.Name); err == nil {
			found = append(found, p.Name)
		}
	}
	return found
}

// selfTestFromMenu opens the report as a file, since notifications may be what is broken.
func (d *desk) selfTestFromMenu() {
	report, err := d.selfTests.run(d.ctx, true)
	if err != nil {
		d.logAndReport("Cannot run the self-test", err)
		return
	}
	path := filepath.Join(d.state.Dir, "self-test.txt")
	err = files.Replace(path, []byte(report.String()), 0o600)
	if err == nil {
		err = d.jumper.Edit(d.ctx, path, d.shell.Environ)
	}
	var body strings.Builder
	for _, f := range report.Findings {
		if f.Status == doctor.Failed {
			body.WriteString(text.Sentence(f.Name) + " failed. ")
		}
	}
	if err == nil {
		body.WriteString("The report is in " + path + ".")
	} else {
		body.WriteString(text.Sentence(err.Error()) + ".")
		err = fmt.Errorf("%s; %w", report.Tally(), err)
	}
	d.watcher.SetProblem("self-test", err)
	d.notifier.Tell("Self-test: "+report.Tally(), body.String())
}

func selfTestChildCommand() *cobra.Command {
	var loginShell bool
	cmd := &cobra.Command{
		Use: trial.ChildCommand + " FILE", Hidden: true, Args: takes("FILE"),
		RunE: withApp(func(a *app, args []string) error {
			if loginShell {
				_ = a.shell.Adopt() // a failure shows in the PATH that it reports
			}
			return trial.RunChild(a.ctx, args[0], a.out)
		}),
	}
	cmd.Flags().BoolVar(&loginShell, launchers.LoginShellFlag, false, "take the login shell's environment, as attach does")
	return cmd
}

const findCommand = "self-test-find"

func selfTestFindCommand() *cobra.Command {
	return &cobra.Command{
		Use: findCommand, Hidden: true, Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			_, err := fmt.Fprintln(a.out, strings.Join(a.programsFound(), " "))
			return err
		}),
	}
}
