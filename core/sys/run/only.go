package run

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WithOnly returns the command with these variables as the whole of its environment.
func (c Command) WithOnly(env map[string]string) Command {
	c.Env, c.Unset = nil, nil
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		c.Unset = append(c.Unset, name)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		c.Env = append(c.Env, name+"="+env[name])
	}
	return c
}

// LookOn finds a program on a PATH other than perch's own, and failing that, wherever the runner does.
// A path from the settings comes before both.
func LookOn(r Runner, path, name string) (string, error) {
	system, _ := r.(System)
	if pinned := system.Pinned != nil && system.Pinned(name) != ""; !pinned && filepath.Base(name) == name {
		if found := lookIn(filepath.SplitList(path), name); found != "" {
			return found, nil
		}
	}
	return r.Look(name)
}
