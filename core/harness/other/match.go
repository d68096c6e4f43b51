package other

import (
	"regexp"
	"slices"
	"strings"

	"perch/core/store/config"
	"perch/core/sys/proc"
)

// match returns the first of the programs that a process runs. With no terminal, it is taken for a server.
func match(table proc.Table, programs []config.Program, p proc.Process) (config.Program, bool) {
	if p.TTY == "" {
		return config.Program{}, false
	}
	argv, _ := table.Args(p.PID)
	names := proc.Names(p, argv)
	for _, program := range programs {
		named := slices.ContainsFunc(program.Processes, func(name string) bool { return slices.Contains(names, proc.BareName(name)) })
		if named && (program.Command == "" || compile(program.Command).MatchString(strings.Join(argv, " "))) {
			return program, true
		}
	}
	return config.Program{}, false
}

// compile returns nil for no pattern. The settings let through only those that compile.
func compile(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	return regexp.MustCompile("(?m)" + pattern)
}
