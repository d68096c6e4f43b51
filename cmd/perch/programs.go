package main

import (
	"os"
	"path/filepath"
	"slices"

	"perch/core/config"
	"perch/core/doctor"
	"perch/core/harness"
	"perch/core/harness/claude"
	"perch/core/harness/codex"
	"perch/core/harness/copilot"
	"perch/core/harness/gemini"
	"perch/core/harness/opencode"
	"perch/core/harness/other"
	"perch/core/steer"
)

// program is all that an agent program offers. Only the observer is required.
type program struct {
	steer.Program
	observer harness.Observer
	starter  harness.Starter
	// jobs is the door to its background rows. The gate types into those only through Program.Jobs.
	jobs harness.Jobs
	// terminalAdvice says how a session outside a multiplexer can be reached.
	terminalAdvice string
	check          func() doctor.Check
	// takesFolders is set when its observer watches the config folders that the settings name.
	takesFolders bool
}

// programs is the one place where a program is wired in. The first is the default of `new`. Each call makes new observers.
func (a *app) programs() []program {
	claudeJobs := claude.Jobs{Table: a.table, UserHome: a.home}
	return []program{
		{
			observer: claude.NewObserver(a.table, a.home, ownClaudeFolder()...),
			starter:  claude.Starter{Runner: a.runner, UserHome: a.home},
			Program: steer.Program{
				Driver: claude.Driver{}, Reader: claude.Reader{},
				Jobs: claudeJobs, Stopper: claudeJobs, Replayer: claude.Replayer{Table: a.table, Runner: a.runner},
			},
			jobs: claudeJobs, terminalAdvice: claude.TerminalAdvice, takesFolders: true,
		},
		{
			observer: gemini.NewObserver(a.table, a.home),
			starter:  gemini.Starter{UserHome: a.home},
			Program:  steer.Program{Driver: gemini.Driver{}, Reader: gemini.Reader{}},
		},
		{
			observer: codex.NewObserver(a.table, a.home, version()),
			starter:  codex.Starter{UserHome: a.home},
			Program:  steer.Program{Driver: codex.Driver{}, Reader: codex.Reader{}, SessionVariable: codex.ThreadVariable},
			jobs:     codex.Jobs{Table: a.table, UserHome: a.home},
			check: func() doctor.Check {
				return codex.Examine(slices.Contains(a.settings.Current().Unconnected, codex.Name))
			},
		},
		{
			observer: opencode.NewObserver(a.table, a.home),
			starter:  opencode.Starter{UserHome: a.home},
			Program:  steer.Program{Driver: opencode.Driver{}, Reader: opencode.Reader{}},
		},
		{
			observer: copilot.NewObserver(a.table, a.home),
			starter:  copilot.Starter{UserHome: a.home},
			Program:  steer.Program{Driver: copilot.Driver{}, Reader: copilot.Reader{}},
		},
		{observer: other.NewObserver(a.table, func() []config.Program { return a.settings.Current().Programs })},
	}
}

// partsOf returns one part of each program that has it, in order.
func partsOf[T comparable](a *app, part func(program) T) (parts []T) {
	for _, p := range a.programs() {
		if it := part(p); it != *new(T) {
			parts = append(parts, it)
		}
	}
	return parts
}

// partsByName is partsOf, by the harness of each program's rows.
func partsByName[T comparable](a *app, part func(program) T) map[string]T {
	parts := map[string]T{}
	for _, p := range a.programs() {
		if it := part(p); it != *new(T) {
			parts[p.observer.Name()] = it
		}
	}
	return parts
}

// ownClaudeFolder is the one that `claude` would use if it were typed where perch was.
func ownClaudeFolder() []string {
	if dir := os.Getenv(claude.FolderVariable); filepath.IsAbs(dir) {
		return []string{dir}
	}
	return nil
}
