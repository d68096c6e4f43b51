package tray

import "strings"

// escape keeps a system from reading part of a label as the mark of a shortcut key.
func escape(goos, label string) string {
	switch goos {
	case "darwin":
		return label
	case "windows":
		return strings.ReplaceAll(label, "&", "&&")
	default:
		return strings.ReplaceAll(label, "_", "__")
	}
}
