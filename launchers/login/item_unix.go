//go:build unix

package login

import (
	"path/filepath"
	"runtime"
)

// New returns the item for a home folder and the folder that holds programs' settings.
func New(home, configHome string) Item {
	if runtime.GOOS == "darwin" {
		return fileItem{filepath.Join(home, "Library", "LaunchAgents", label+".plist"), launchAgent{}}
	}
	return fileItem{filepath.Join(configHome, "autostart", "perch.desktop"), desktopEntry{}}
}
