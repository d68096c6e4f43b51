package start

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"perch/core/mux"
	"perch/core/sys/run"
)

const notVariableName = "is not a variable's name: use letters, digits and _, with no digit first"

func isVariableName(name string) bool { return regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) }

// allowed is what a clean environment keeps, with the variables that begin LC_ or XDG_.
var allowed = []string{"HOME", "USER", "LOGNAME", "SHELL", "PATH", "LANG", "LANGUAGE", "TZ", "TMPDIR"}

// callersPane describes the caller's own terminal, and would mislead a program in another.
// Each multiplexer adds its own.
var callersPane = []string{"TERMCAP", "COLUMNS", "LINES"}

// Variables reads NAME=value entries.
func Variables(entries []string) map[string]string {
	env := make(map[string]string, len(entries))
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env[name] = value
		}
	}
	return env
}

// BaseEnv is the launcher's environment, less the markers of an enclosing agent.
func (l Launcher) BaseEnv() map[string]string {
	env := Variables(l.Environ)
	for _, starter := range l.Starters {
		for _, marker := range starter.Markers() {
			if name, value, exact := strings.Cut(marker, "="); !exact || env[name] == value {
				delete(env, name)
			}
		}
	}
	return env
}

func isAllowed(name string) bool {
	return slices.Contains(allowed, name) || strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_")
}

// serverEnv is the environment of a multiplexer that may have to start, and then shows it to every pane that asks.
func (l Launcher) serverEnv(opener mux.Opener, clean bool) map[string]string {
	env := l.BaseEnv()
	maps.DeleteFunc(env, func(name, _ string) bool {
		findsServer := slices.Contains(l.MuxVariables.Locators, name) || run.Matches(opener.PaneVariables(), name)
		return clean && !isAllowed(name) && !findsServer
	})
	return env
}

// programEnv returns a program's environment, but for what its pane adds. An entry with no value takes the launcher's.
func (l Launcher) programEnv(dir string, clean bool, entries, paneVariables []string) (map[string]string, error) {
	env := l.BaseEnv()
	foreign := slices.Concat(callersPane, l.MuxVariables.Markers)
	for _, opener := range l.Openers {
		foreign = append(foreign, opener.PaneVariables()...)
	}
	maps.DeleteFunc(env, func(name, _ string) bool { return clean && !isAllowed(name) || run.Matches(foreign, name) })
	env["PWD"] = dir
	own := Variables(l.Environ)
	for _, entry := range entries {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = own[name]
		}
		// No message holds a value, which may be a secret.
		switch {
		case !isVariableName(name):
			return nil, Invalid(fmt.Sprintf("%.40q %s", name, notVariableName))
		case !given:
			return nil, Invalid(fmt.Sprintf("%s is not set here, so it cannot be passed on; give it as %[1]s=VALUE", name))
		case strings.ContainsRune(value, 0):
			return nil, Invalid(fmt.Sprintf("the value of %s holds a NUL, which no variable can", name))
		case run.Matches(paneVariables, name):
			return nil, Invalid(fmt.Sprintf("%s describes the new pane, and is set by its multiplexer; leave it out", name))
		}
		env[name] = value
	}
	return env, nil
}
