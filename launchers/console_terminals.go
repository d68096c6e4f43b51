package launchers

import (
	"context"
	"slices"
	"strings"

	"perch/core/sys/run"
)

// consoleTerminals are those of Windows, in order of preference.
func consoleTerminals() []terminal {
	return []terminal{
		{command: []string{"wt"}, process: "windowsterminal", open: openWindowsTerminal},
		{command: []string{"wezterm", "start", "--"}, process: "wezterm-gui"},
		{command: []string{"alacritty", "-e"}},
		{command: []string{"cmd"}, open: openConsole},
	}
}

// openWindowsTerminal takes a window of its own, since perch could not find a tab again.
func openWindowsTerminal(_ context.Context, j *Jumper, c run.Command) error {
	argv := []string{"wt", "-w", "new", "new-tab", "--"}
	for _, word := range c.Argv {
		// A semicolon would begin another of wt's commands, even within an argument.
		argv = append(argv, strings.ReplaceAll(word, ";", `\;`))
	}
	c.Argv = argv
	return j.Runner.Start(c)
}

// openConsole keeps the program's folder off the command line, where cmd would read & or % in it as code.
func openConsole(_ context.Context, j *Jumper, c run.Command) error {
	program := c.Argv[0]
	name := strings.LastIndexAny(program, `\/`) + 1
	c.Dir = program[:name]
	c.Argv = slices.Concat([]string{"cmd", "/d", "/c", "start", "", `.\` + program[name:]}, c.Argv[1:])
	return j.Runner.Start(c)
}
