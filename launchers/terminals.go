package launchers

import (
	"context"
	"slices"
	"strings"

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
type opening func(ctx context.Context, o *Jumper, c run.Command) error

func (t terminal) start(ctx context.Context, o *Jumper, c run.Command) error {
	if t.open != nil {
		return t.open(ctx, o, c)
	}
	c.Argv = slices.Concat(t.command, c.Argv)
	return o.Runner.Start(c)
}

func (o *Jumper) has(t terminal) bool {
	if t.bundled != "" {
		return o.hasApp(t.bundled)
	}
	return o.installed(t.program())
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
