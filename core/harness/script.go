package harness

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/sys/proc"
)

// NodeNames are those that the process table gives a script of Node's or Bun's. Node 24 names its main thread, and so the process.
func NodeNames() []string { return []string{"node", "nodejs", "bun", "MainThread", "node-MainThread"} }

// Script returns the OwnArgs of a program that is run by that name, or as a cli*.js whose path has its package's folder.
func Script(name, folder string) func(argv []string) ([]string, bool) {
	return func(argv []string) ([]string, bool) {
		if proc.BareName(argv[0]) == name {
			return argv[1:], true
		}
		at := 1 + slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		script := strings.ReplaceAll(argv[at], `\`, "/")
		isEntry, _ := path.Match("cli*.js", path.Base(script))
		return argv[at+1:], path.Base(script) == name || isEntry && strings.Contains(script, folder)
	}
}

// NoChildOf returns an Inspect that leaves out what a process of that name starts: a helper, or a tool between its fork and its exec.
func NoChildOf(name string) func(proc.Table, *Process) bool {
	return func(table proc.Table, pr *Process) bool {
		parent, err := table.Get(pr.Parent)
		return err != nil || parent.Name != name
	}
}

// Abs returns a path from its arguments or its environment, which may be relative to its working folder.
func (pr *Process) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(pr.Cwd, name)
}
