package files

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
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
