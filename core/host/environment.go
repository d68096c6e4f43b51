package host

import (
	"maps"
	"slices"
	"strings"

	"perch/core/host/format"
	"perch/core/host/options"
)

// environment is what a pane's program gets: the host's, under its session's.
type environment map[string]variable

type variable struct {
	value   string
	removed bool
}

// inherited leaves out what describes the terminal or the multiplexer that the host was started from.
func inherited(entries []string, muxVariables []string) environment {
	env := environment{}
	env.set(entries)
	outer := strings.Fields(`KITTY_* WEZTERM_* GHOSTTY_* ITERM_* ALACRITTY_* KONSOLE_*
		GNOME_TERMINAL_* VTE_VERSION XTERM_* TERM_* LC_TERMINAL* COLUMNS LINES`)
	outer = append(outer, muxVariables...)
	maps.DeleteFunc(env, func(name string, _ variable) bool {
		return slices.ContainsFunc(outer, func(pattern string) bool { return format.Match(pattern, name) })
	})
	return env
}

// set takes NAME=value entries.
func (e environment) set(entries []string) {
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok {
			e[name] = variable{value: value}
		}
	}
}

// update takes from a client the variables that update-environment names. One that sent none changes nothing.
func (e environment) update(set *options.Set, entries []string) {
	if entries == nil {
		return
	}
	theirs := environment{}
	theirs.set(entries)
	for name := range strings.FieldsSeq(set.Text("update-environment")) {
		v, has := theirs[name]
		e[name] = variable{value: v.value, removed: !has}
	}
}

func (e environment) entries() (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if !e[name].removed {
			entries = append(entries, name+"="+e[name].value)
		}
	}
	return entries
}
