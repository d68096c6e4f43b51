package files

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
)

// StateDir returns the folder of the state file and the log.
func StateDir() (string, error) { return xdg("XDG_STATE_HOME", ".local", "state") }

// ConfigDir returns the folder of the settings.
func ConfigDir() (string, error) { return xdg("XDG_CONFIG_HOME", ".config") }

func xdg(variable string, fallback ...string) (string, error) {
	// The XDG specification says to ignore a relative value.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "perch"), nil
	}
	home, err := Home()
	return filepath.Join(home, filepath.Join(fallback...), "perch"), err
}

// HomeVariable names the variable by which programs find the home folder. On Windows, Git's shell sets HOME too, and few read it.
func HomeVariable() string {
	if runtime.GOOS == "windows" {
		return "USERPROFILE"
	}
	return "HOME"
}

// Home returns the user's home folder.
func Home() (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		return home, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("cannot find your home folder; set %s: %w", HomeVariable(), err)
	}
	return account.HomeDir, nil
}

// Resolve follows links as far as the path exists, so a folder has one name before and after it is made.
func Resolve(dir string) string {
	dir = filepath.Clean(dir)
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(Resolve(parent), filepath.Base(dir))
	}
	return dir
}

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
