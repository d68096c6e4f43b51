package rig

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed tools.txt
var toolTable string

func cacheDir() string {
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), ".cache")
}

// toolsDir has the same path inside a world and outside it, since conda programs know their own prefix.
func toolsDir() string {
	if dir := os.Getenv(toolsVar); dir != "" {
		return dir
	}
	return filepath.Join(cacheDir(), "perch-tools")
}

// Version returns the one of a program that the tests run, or "" if tools.txt has no row for it.
func Version(program string) string {
	for line := range strings.Lines(cmp.Or(os.Getenv("PERCH_TEST_TOOLS"), toolTable)) {
		if row := strings.Fields(line); len(row) == 4 && !strings.HasPrefix(line, "#") && row[3] == program {
			return row[2]
		}
	}
	return ""
}

func findTool(program string) (string, error) {
	version := Version(program)
	if version == "" {
		return "", fmt.Errorf("%s has no npm or conda row in tests/rig/tools.txt", program)
	}
	path := filepath.Join(toolsDir(), program+"-"+version, "bin", program)
	if _, err := os.Stat(path); err != nil {
		return "", notInstalled(program + " " + version)
	}
	return path, nil
}

func notInstalled(program string) error {
	return fmt.Errorf("%s is not installed: run `tests/run --install`", program)
}

// Tool returns the path of the pinned npm or conda program from tools.txt.
func (w *World) Tool(program string) string {
	w.T.Helper()
	path, err := findTool(program)
	w.Check(err)
	return path
}

// Install puts that program first on the world's PATH.
func (w *World) Install(program string) {
	w.T.Helper()
	w.Check(os.Symlink(w.Tool(program), filepath.Join(Bin, program)))
}
