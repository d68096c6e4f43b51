package main

import (
	"perch/core/harness"
	"perch/core/harness/claude"
	"perch/core/harness/codex"
	"perch/core/harness/copilot"
	"perch/core/harness/gemini"
	"perch/core/harness/opencode"
	"perch/core/harness/other"
)

// programs is the one place where a program is wired in. The first is the default of `new`. Each call makes new observers.
func (a *app) programs() []harness.Program {
	kit := harness.Kit{Table: a.table, Runner: a.runner, UserHome: a.home, Version: version(), Settings: a.settings}
	return []harness.Program{
		claude.Program(kit),
		gemini.Program(kit),
		codex.Program(kit),
		opencode.Program(kit),
		copilot.Program(kit),
		other.Program(kit),
	}
}

// partsOf returns one part of each program that has it, in order.
func partsOf[T comparable](a *app, part func(harness.Program) T) (parts []T) {
	for _, p := range a.programs() {
		if it := part(p); it != *new(T) {
			parts = append(parts, it)
		}
	}
	return parts
}

// partsByName is partsOf, by the harness of each program's rows.
func partsByName[T comparable](a *app, part func(harness.Program) T) map[string]T {
	parts := map[string]T{}
	for _, p := range a.programs() {
		if it := part(p); it != *new(T) {
			parts[p.Observer.Name()] = it
		}
	}
	return parts
}
