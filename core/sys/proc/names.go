package proc

import (
	"path"
	"slices"
	"strings"
)

// Names returns what a process goes by, the most telling last: its own names and, for an interpreter, that of its script or module.
func Names(p Process, argv []string) []string {
	names := []string{BareName(p.Name)}
	if len(argv) == 0 {
		return names
	}
	names = append(names, BareName(argv[0]))
	interpreters := []string{"node", "nodejs", "bun", "deno", "python", "ruby", "perl", "sh", "bash", "dash", "zsh"}
	if !slices.Contains(interpreters, strings.TrimRight(names[1], "0123456789.")) {
		return names
	}
	for _, arg := range argv[1:] {
		if arg == "-c" || arg == "-e" {
			break
		}
		if !strings.HasPrefix(arg, "-") {
			script := BareName(arg)
			return append(names, script, strings.TrimSuffix(script, path.Ext(script)))
		}
	}
	return names
}

// ProgramName is the most telling of them, without the dash of a login shell.
func ProgramName(p Process, argv []string) string {
	names := Names(p, argv)
	return strings.TrimPrefix(names[len(names)-1], "-")
}

// BareName is a program's name in lower case, without its folder or .exe.
func BareName(program string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe")
}
