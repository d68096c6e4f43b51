package launchers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// terminal is an emulator that this system can open a window in.
type terminal struct {
	desktop.EmulatorSpec
	desktop.Launch
	// program is its name or its path.
	program string
}

// terminalsOn returns those of a system, in order of preference.
func terminalsOn(goos string) []terminal {
	var all []terminal
	for _, spec := range desktop.Emulators() {
		launch := map[string]*desktop.Launch{"linux": spec.Linux, "darwin": spec.Mac, "windows": spec.Windows}[goos]
		if launch != nil {
			all = append(all, terminal{EmulatorSpec: spec, Launch: *launch, program: spec.Name})
		}
	}
	return all
}

func terminals() []terminal { return terminalsOn(runtime.GOOS) }

// terminalNamed finds an emulator by its program's name or its process's.
func terminalNamed(name string) (terminal, bool) {
	for _, t := range terminals() {
		if t.Name == name || t.RunsAs(name) {
			return t, true
		}
	}
	return terminal{}, false
}

// terminalFrom reads a value of $TERMINAL: a program, which may have arguments. An unknown one is taken to know -e.
func terminalFrom(value string, isProgram func(string) bool) (terminal, bool) {
	words := strings.Fields(value)
	if len(words) == 0 {
		return terminal{}, false
	}
	if isProgram(value) {
		words = []string{value}
	}
	t, known := terminalNamed(words[0][strings.LastIndexAny(words[0], `/\`)+1:])
	t.program = words[0]
	switch {
	case t.Way != desktop.ByArguments:
	case slices.Contains([]string{"-e", "-x", "--"}, words[len(words)-1]):
		t.Args = words[1:]
	case known && len(t.Args) > 0 && slices.Contains(words[1:], t.Args[0]):
		// It has the subcommand already, as `wezterm start` does.
		t.Args = slices.Concat(words[1:], t.Args[1:])
	case known:
		t.Args = slices.Concat(words[1:], t.Args)
	default:
		t.Args = slices.Concat(words[1:], []string{"-e"})
	}
	return t, true
}

var errNoTerminal = errors.New("found no terminal emulator; install one, or name yours in the settings or in $TERMINAL")

// chooseTerminal takes the one in the settings, or else the first that is installed of: one in use, $TERMINAL, the system's choice, the desktop's own, any.
func (j *Jumper) chooseTerminal(session desktop.Session, inUse []desktop.Emulator) (terminal, error) {
	if t, set, err := j.terminalInSettings(); set {
		return t, err
	}
	var candidates []terminal
	for _, emulator := range inUse {
		if t, ok := terminalNamed(emulator.App.Name); ok {
			candidates = append(candidates, t.installedBeside(j.Procs, emulator.App), t)
		}
	}
	if t, ok := terminalFrom(j.Terminal, j.installed); ok {
		candidates = append(candidates, t)
	}
	for _, t := range terminals() {
		if t.Default || slices.ContainsFunc(t.Desktops, session.Is) {
			candidates = append(candidates, t)
		}
	}
	for _, t := range append(candidates, terminals()...) {
		if (!t.WaylandOnly || session.Wayland()) && j.has(t) {
			return t, nil
		}
	}
	return terminal{}, errNoTerminal
}

func (j *Jumper) has(t terminal) bool {
	switch t.Way {
	case desktop.ByNewRun, desktop.ByScript, desktop.ByFile:
		return j.hasApp(t.App)
	default:
		return j.installed(t.program)
	}
}

// start opens a window on a command.
func (j *Jumper) start(ctx context.Context, t terminal, c run.Command) error {
	c.Env = slices.Concat(c.Env, j.Shell.PathEntry())
	switch t.Way {
	case desktop.ByNewRun:
		return j.startNewRun(t, c)
	case desktop.ByScript:
		return j.startByScript(ctx, t, c)
	case desktop.ByFile:
		return j.startByFile(t, c)
	case desktop.ByWindowsTerminal:
		// Only its alias on the PATH may be run, and not the program in its package's folder.
		t.program = t.Name
		c = forWindowsTerminal(c)
	case desktop.ByConsole:
		c = forConsole(c)
	}
	c.Argv = slices.Concat([]string{t.program}, t.Args, c.Argv)
	return j.Runner.Start(c)
}

// forWindowsTerminal escapes each semicolon, which would begin another of wt's commands even within an argument.
func forWindowsTerminal(c run.Command) run.Command {
	c.Argv = slices.Clone(c.Argv)
	for i, word := range c.Argv {
		c.Argv[i] = strings.ReplaceAll(word, ";", `\;`)
	}
	return c
}

// forConsole keeps the program's folder off the command line, where cmd would read & or % in it as code.
func forConsole(c run.Command) run.Command {
	program := c.Argv[0]
	name := strings.LastIndexAny(program, `\/`) + 1
	c.Dir = program[:name]
	c.Argv = append([]string{`.\` + program[name:]}, c.Argv[1:]...)
	return c
}

func (j *Jumper) installed(program string) bool {
	_, err := j.Runner.Look(program)
	return err == nil
}

// installedBeside returns the terminal with its program in the folder of a running one, which need not be on PATH.
func (t terminal) installedBeside(table proc.Table, running proc.Process) terminal {
	if exe, err := table.Exe(running.PID); err == nil && filepath.IsAbs(exe) {
		t.program = filepath.Join(filepath.Dir(exe), t.program)
	}
	return t
}

// TerminalNames returns the emulators that the settings can name.
func TerminalNames() []string {
	var names []string
	for _, t := range terminals() {
		names = append(names, t.Name)
	}
	return names
}

// terminalInSettings returns the terminal that the settings name, if they do.
func (j *Jumper) terminalInSettings() (t terminal, set bool, err error) {
	chosen := j.Settings.Current().Terminal
	t, set = terminalNamed(chosen.Preset)
	if !set && len(chosen.Command) > 0 {
		t = terminal{program: chosen.Command[0], Launch: desktop.Launch{Args: chosen.Command[1:]}}
		set = true
	}
	if set && !j.has(t) {
		err = fmt.Errorf("%s, the terminal in the settings, is not installed", filepath.Base(t.program))
	}
	return t, set, err
}

// ExamineTerminal says which terminal a jump would open now.
func (j *Jumper) ExamineTerminal(ctx context.Context, all []agent.Agent) []doctor.Finding {
	finding := func(status doctor.Status, detail, cure string) []doctor.Finding {
		return []doctor.Finding{{Name: "terminal", Status: status, Detail: detail, Cure: cure}}
	}
	t, err := j.chooseTerminal(j.Desktop.Own, j.operation().emulatorsInUse(ctx, all))
	_, set, _ := j.terminalInSettings()
	status := doctor.Problem
	switch {
	case err == nil && set:
		return finding(doctor.OK, filepath.Base(t.program)+", from the settings", "")
	case err == nil:
		return finding(doctor.OK, filepath.Base(t.program), "")
	case set:
		return finding(status, err.Error(), "Install it, or change terminal in the settings.")
	case !j.Desktop.Own.Graphical():
		status = doctor.Note
	}
	return finding(status, "none found", "Install one, or give yours as terminal in the settings.")
}
