package rig

import (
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

func findTool(program string) (string, error) {
	for line := range strings.Lines(toolTable) {
		row := strings.Fields(line)
		if len(row) != 4 || strings.HasPrefix(line, "#") || row[3] != program {
			continue
		}
		path := filepath.Join(toolsDir(), program+"-"+row[2], "bin", program)
		if _, err := os.Stat(path); err != nil {
			return "", notInstalled(program + " " + row[2])
		}
		return path, nil
	}
	return "", fmt.Errorf("%s has no npm or conda row in tests/rig/tools.txt", program)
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
