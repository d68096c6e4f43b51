//go:build unix && !darwin

package login

import "path/filepath"

// New returns the item for a home folder and the folder that holds programs' settings.
func New(_, configHome string) Item {
	return fileItem{filepath.Join(configHome, "autostart", "perch.desktop"), desktopEntry{}}
}
