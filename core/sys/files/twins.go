package files

import (
	"os"
	"path/filepath"
	"strings"
)

// On Windows perch comes as two programs, since one either has a console or has none.
const (
	consoleProgram    = "perch.exe"
	windowlessProgram = "perchw.exe"
)

// WithConsole returns the perch to run in a terminal, given the path of either.
func WithConsole(program string) string { return twin(program, windowlessProgram, consoleProgram) }

// WithoutConsole returns the perch to start at login or from a click.
func WithoutConsole(program string) string { return twin(program, consoleProgram, windowlessProgram) }

func twin(program, from, to string) string {
	if !strings.EqualFold(filepath.Base(program), from) {
		return program
	}
	other := filepath.Join(filepath.Dir(program), to)
	if _, err := os.Stat(other); err != nil {
		return program
	}
	return other
}
