package launchers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// terminal is an emulator, and how it opens a window on a command. None is given a title or a
// folder: each has its quirks there, and a fixed title would hide the agent's own.
type terminal struct {
	// command is the program and the arguments that come before the command to run.
	command []string
	// process is its name in the process table, where that is not the program's.
	process string
	// desktops lists those that have it as their own.
	desktops    []string
	waylandOnly bool
	// bundled is the program of a macOS app, below a folder of applications. Command is then only a name.
	bundled string
	// open is for one that takes a command in some other way than as its last arguments.
	open opening
}

// opening opens a window on a command.
type opening func(ctx context.Context, j *Jumper, c run.Command) error

func (t terminal) start(ctx context.Context, j *Jumper, c run.Command) error {
	if t.open != nil {
		return t.open(ctx, j, c)
	}
	c.Argv = slices.Concat(t.command, c.Argv)
	return j.Runner.Start(c)
}

func (j *Jumper) has(t terminal) bool {
	if t.bundled != "" {
		return j.hasApp(t.bundled)
	}
	return j.installed(t.program())
}

func (t terminal) program() string { return t.command[0] }

// terminalNamed finds an emulator by its program's name or its process's.
func terminalNamed(name string) (terminal, bool) {
	table := terminals()
	i := slices.IndexFunc(table, func(t terminal) bool { return name != "" && (t.program() == name || t.process == name) })
	if i < 0 {
		return terminal{}, false
	}
	return table[i], true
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
	flags := []string{"-e"}
	if known {
		flags = t.command[1:]
	}
	if slices.Contains([]string{"-e", "-x", "--"}, words[len(words)-1]) {
		flags = nil
	}
	t.command = slices.Concat(words, flags)
	return t, true
}

var errNoTerminal = errors.New("found no terminal emulator; install one, or name yours in the settings or in $TERMINAL")

// chooseTerminal takes the one in the settings, or else the first that is installed of: one in use, $TERMINAL, the system's choice, the desktop's own, any.
func (j *Jumper) chooseTerminal(session desktop.Session, inUse []desktop.Emulator) (terminal, error) {
	if t, set, err := j.setTerminal(); set {
		return t, err
	}
	var candidates []terminal
	for _, emulator := range inUse {
		if t, ok := terminalNamed(emulator.App.Name); ok {
			candidates = append(candidates, t.besides(j.Procs, emulator.App), t)
		}
	}
	if t, ok := terminalFrom(j.Terminal, j.installed); ok {
		candidates = append(candidates, t)
	}
	if t, ok := terminalNamed(systemChoice); ok {
		candidates = append(candidates, t)
	}
	for _, t := range terminals() {
		if slices.ContainsFunc(t.desktops, session.Is) {
			candidates = append(candidates, t)
		}
	}
	for _, t := range append(candidates, terminals()...) {
		if (!t.waylandOnly || session.Wayland()) && j.has(t) {
			return t, nil
		}
	}
	return terminal{}, errNoTerminal
}

func (j *Jumper) installed(program string) bool {
	_, err := j.Runner.Look(program)
	return err == nil
}

// besides returns the terminal with its program in the folder of a running one, which need not be on PATH.
func (t terminal) besides(table proc.Table, running proc.Process) terminal {
	if exe, err := table.Exe(running.PID); err == nil && filepath.IsAbs(exe) {
		t.command = append([]string{filepath.Join(filepath.Dir(exe), t.program())}, t.command[1:]...)
	}
	return t
}

// TerminalNames returns the emulators that the settings can name.
func TerminalNames() []string {
	var names []string
	for _, t := range terminals() {
		names = append(names, t.program())
	}
	return names
}

// setTerminal returns the terminal that the settings name, if they do.
func (j *Jumper) setTerminal() (t terminal, set bool, err error) {
	chosen := j.Settings.Current().Terminal
	if t, set = terminalNamed(chosen.Preset); !set {
		t, set = terminal{command: chosen.Command}, chosen.Command != nil
	}
	if set && !j.has(t) {
		err = fmt.Errorf("%s, the terminal in the settings, is not installed", filepath.Base(t.program()))
	}
	return t, set, err
}

// ExamineTerminal says which terminal a jump would open now.
func (j *Jumper) ExamineTerminal(ctx context.Context, all []agent.Agent) []doctor.Finding {
	t, err := j.chooseTerminal(j.Desktop.Own, j.operation().emulatorsInUse(ctx, all))
	f := doctor.Finding{Name: "terminal", Status: doctor.OK}
	_, set, _ := j.setTerminal()
	switch {
	case err == nil && set:
		f.Detail = filepath.Base(t.program()) + ", from the settings"
	case err == nil:
		f.Detail = filepath.Base(t.program())
	case set:
		f.Status, f.Detail, f.Cure = doctor.Problem, err.Error(), "Install it, or change terminal in the settings."
	default:
		f.Status, f.Detail, f.Cure = doctor.Problem, "none found", "Install one, or give yours as terminal in the settings."
		if !j.Desktop.Own.Graphical() {
			f.Status = doctor.Note
		}
	}
	return []doctor.Finding{f}
}
