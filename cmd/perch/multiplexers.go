package main

import (
	"strings"

	hostclient "perch/core/host/client"
	"perch/core/mux"
	hostmux "perch/core/mux/host"
	"perch/core/mux/screen"
	"perch/core/mux/tmux"
	"perch/core/mux/tuios"
	"perch/core/mux/zellij"
)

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
