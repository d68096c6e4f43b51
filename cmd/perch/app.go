package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/core/act"
	"perch/core/act/start"
	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/remote"
	"perch/core/store/config"
	"perch/core/store/leftovers"
	"perch/core/store/state"
	"perch/core/sys/files"
	"perch/core/sys/logfile"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/core/sys/socket"
	"perch/core/sys/text"
	"perch/launchers"
)

// app is the parts of perch, wired together for one command.
type app struct {
	ctx    context.Context
	cancel context.CancelFunc
	// running holds the goroutines that must finish before the process exits.
	running sync.WaitGroup

	out, errOut io.Writer
	home        string
	// self is the path of perch's own program.
	self string
	// environ is what agents are launched from.
	environ  func() []string
	address  socket.Address
	table    proc.Local
	runner   run.System
	shell    run.LoginShell
	settings *config.File
	state    state.Store
	programs []harness.Program
	muxes    mux.Set
	jumper   *launchers.Jumper
	actor    act.Actor
	log      *logfile.File
	// historyChanged holds a signal while the menu's part of the history may be out of date.
	historyChanged chan struct{}
	// crashNews is what a tray has to tell of a crash since the last start.
	crashNews string
	// inherited is the last list of the tray that this perch took over from.
	inherited agent.Snapshot
	selfTests selfTests
	key       keyPress
}

func newApp(cmd *cobra.Command) (*app, error) {
	home, err := files.Home()
	if err != nil {
		return nil, err
	}
	stateDir, err := files.StateDir()
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find perch's own program: %w", err)
	}
	a := &app{
		log: openLog(cmd, stateDir), out: cmd.OutOrStdout(), errOut: cmd.ErrOrStderr(),
		self: files.WithConsole(self), environ: os.Environ, state: state.Store{Dir: stateDir},
		selfTests: selfTests{ready: make(chan struct{})},
		home:      home, address: socket.AddressFor(home, os.Getenv("XDG_RUNTIME_DIR")),
	}
	a.historyChanged = make(chan struct{}, 1)
	a.ctx, a.cancel = context.WithCancel(cmd.Context())
	if err := a.openSettings(stateDir); err != nil {
		return nil, err
	}
	a.programs = a.newPrograms()
	a.muxes = a.multiplexers(a.self)
	remotes := remote.Client{Runner: a.runner, Settings: a.settings}
	a.jumper = &launchers.Jumper{
		Procs: a.table, Runner: a.runner, Muxes: a.muxes, Desktop: desktop.New(a.table, a.runner),
		Jobs:             partsByName(a.programs, func(p harness.Program) harness.Jobs { return p.JobDoor }),
		TerminalAdvice:   partsByName(a.programs, func(p harness.Program) string { return p.TerminalAdvice }),
		NestingVariables: partsOf(a.programs, func(p harness.Program) string { return p.NestingVariable }),
		Settings:         a.settings, Remote: remotes,
		Self: a.self, Caller: os.Getpid(), Terminal: os.Getenv("TERMINAL"), Dir: filepath.Join(stateDir, "doors"),
	}
	a.actor = act.Actor{
		Local: a.thisMachine(), Remote: remotes, Jumper: a.jumper, Feed: a.feed(scope{}), RemoveTraces: a.removeTraces, Caller: os.Getpid(),
	}
	a.actor.Answered = a.noteAnswers(cmd.Name())
	a.settings.Names = a.settingNames()
	return a, nil
}

func (a *app) removeTraces(id agent.ID) error {
	a.leftovers().Of(id)
	defer a.refreshHistoryMenu()
	return errors.Join(a.log.Drop(string(id)), a.history().Forget(id))
}

func (a *app) thisMachine() act.Local {
	return act.Local{
		Gate: steer.Gate{
			Table: a.table, Muxes: a.muxes, Runner: a.runner,
			Programs: partsByName(a.programs, func(p harness.Program) harness.Steering { return p.Steering }),
			List:     a.freshList, LockFolder: a.address.SharedFolder, Notice: a.say,
		},
		State: a.state, Feed: a.feed(scope{local: true}), Launcher: a.launcher, Terminals: a.jumper,
		Replayers: partsByName(a.programs, func(p harness.Program) harness.Replayer { return p.Replayer }),
	}
}

func (a *app) close() {
	a.cancel()
	a.running.Wait()
}

// say prints a remark that is not the command's output.
func (a *app) say(message string) {
	if message != "" {
		fmt.Fprintln(a.errOut, text.Line(message))
	}
}

func (a *app) leftovers() leftovers.Folders {
	return leftovers.Folders{Doors: a.jumper.Dir, Locks: filepath.Dir(a.address.Landmark), Temp: os.TempDir()}
}

// debugVariable does what --debug does, for a perch whose command line is not the person's to write.
const debugVariable = "PERCH_DEBUG"

// openLog sends all that this process logs, and any crash of it, to the log file.
func openLog(cmd *cobra.Command, stateDir string) *logfile.File {
	level := slog.LevelInfo
	byFlag, _ := cmd.Root().PersistentFlags().GetBool("debug")
	if byFlag || !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(os.Getenv(debugVariable))) {
		level = slog.LevelDebug
	}
	file := logfile.In(stateDir)
	file.MakeDefault(level, "command", cmd.Name(), "process", os.Getpid())
	slog.Debug("debugging is on", "version", build())
	return file
}

func describeCrash(crash logfile.Crash, log *logfile.File) string {
	return "on " + crash.At.Local().Format("2 January at 15:04") + ", and the trace is in " + log.Path()
}

func (a *app) launcher() start.Launcher {
	l := a.plainLauncher()
	l.Openers = openersIn(a.muxes)
	l.MuxVariables = a.muxes.Variables()
	l.Runner = a.runner
	l.Self = run.Surviving(a.runner, a.self)
	l.Environ = a.environ()
	l.Warn = a.say
	return l
}

// loginEnviron is what the resident perch launches from, since a login item's own environment is bare.
func (a *app) loginEnviron() []string {
	environ, err := a.shell.Environ()
	if err != nil {
		a.say("Launching with perch's own environment: " + err.Error())
	}
	return environ
}

// openSettings reads nothing yet. It comes before the parts that take the runner.
func (a *app) openSettings(stateDir string) error {
	dir, err := files.ConfigDir()
	if err != nil {
		return err
	}
	a.settings = &config.File{
		Path: filepath.Join(dir, "config.toml"), LastGood: filepath.Join(stateDir, "last-good.toml"), Home: a.home,
	}
	a.runner.Pinned = func(name string) string { return a.settings.Current().Paths[strings.ToLower(name)] }
	// What was typed in a terminal has the shell's PATH already.
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		a.runner.Shell = &a.shell
	}
	return nil
}
