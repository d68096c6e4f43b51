package main

import (
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/claude"
	"perch/core/harness/cline"
	"perch/core/harness/codex"
	"perch/core/harness/copilot"
	"perch/core/harness/gemini"
	"perch/core/harness/opencode"
	"perch/core/harness/other"
	"perch/core/harness/pi"
	"perch/core/harness/qwen"
	hostclient "perch/core/host/client"
	"perch/core/mux"
	hostmux "perch/core/mux/host"
	"perch/core/mux/screen"
	"perch/core/mux/tmux"
	"perch/core/mux/tuios"
	"perch/core/mux/zellij"
	"perch/core/store/config"
	"perch/launchers"
)

// newPrograms is the one place where a program is wired in. The first is the default of `new`. Each call makes new observers.
func (a *app) newPrograms() []harness.Program {
	kit := harness.Kit{Table: a.table, Runner: a.runner, UserHome: a.home, Version: version(), StateDir: a.state.Dir, Settings: a.settings}
	return []harness.Program{
		claude.Program(kit),
		gemini.Program(kit),
		codex.Program(kit),
		opencode.Program(kit),
		other.Replaceable(kit, opencode.Kilo(kit)),
		copilot.Program(kit),
		other.Replaceable(kit, qwen.Program(kit)),
		other.Replaceable(kit, pi.Program(kit)),
		other.Replaceable(kit, cline.Program(kit)),
		other.Program(kit),
	}
}

// statusLine is that of the one program that tells some figures to no file.
func statusLine(stateDir string) claude.StatusLine { return claude.StatusLine{StateDir: stateDir} }

// partsOf returns one part of each program that has it, in order.
func partsOf[T comparable](programs []harness.Program, part func(harness.Program) T) (parts []T) {
	for _, p := range programs {
		if it := part(p); it != *new(T) {
			parts = append(parts, it)
		}
	}
	return parts
}

// partsByName is partsOf, by the harness of each program's rows.
func partsByName[T comparable](programs []harness.Program, part func(harness.Program) T) map[string]T {
	parts := map[string]T{}
	for _, p := range programs {
		if it := part(p); it != *new(T) {
			parts[p.Observer.Name()] = it
		}
	}
	return parts
}

// multiplexers is the one place where a multiplexer is wired in. `new` tries them in this order.
func (a *app) multiplexers(self string) mux.Set {
	return mux.Set{
		tmux.New(a.table, a.runner),
		hostmux.Mux{Table: a.table, Runner: a.runner, Self: self, Address: hostclient.AddressBeside(a.address)},
		zellij.New(a.table, a.runner),
		screen.New(a.table, a.runner),
		tuios.New(a.table, a.runner),
	}
}

// openersIn returns those that perch can start programs in.
func openersIn(set mux.Set) (openers []mux.Opener) {
	for _, m := range set {
		if opener, ok := m.(mux.Opener); ok {
			openers = append(openers, opener)
		}
	}
	return openers
}

// placeChoices lists their names and more for a flag's help, which is written before there is an app.
func placeChoices(more ...string) string {
	var names []string
	for _, opener := range openersIn(new(app).multiplexers("")) {
		names = append(names, string(opener.Kind()))
	}
	names = append(names, more...)
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// hostPlace is perch's own multiplexer.
const hostPlace agent.PlaceKind = "host"

// settingNames takes the words that the settings may use from the parts that are wired in.
// So none of them may read the settings while it is being made.
func (a *app) settingNames() config.Names {
	names := config.Names{Terminals: launchers.TerminalNames(), Described: other.Shipped()}
	for _, p := range a.programs {
		observer := p.Observer
		if p.TakesFolders {
			names.WithFolders = append(names.WithFolders, observer.Name())
		}
		if other.IsReplaceable(observer) {
			names.Described = append(names.Described, observer.Name())
		} else if observer.Name() != other.Name {
			names.Programs = append(names.Programs, observer.Name())
		}
		if _, connects := observer.(harness.Listener); connects {
			names.Servers = append(names.Servers, observer.Name())
		}
	}
	for _, m := range a.muxes {
		names.Multiplexers = append(names.Multiplexers, string(m.Kind()))
	}
	return names
}
