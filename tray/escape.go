package tray

import (
	"strings"

	"perch/core/agent"
)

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

// glyph stands in for a state's picture on Windows, where the library leaks a bitmap for each one set.
func glyph(mark agent.State) string {
	switch mark {
	case agent.Waiting:
		return "◆  "
	case agent.Failed:
		return "✕  "
	case agent.Done:
		return "✓  "
	case agent.Working:
		return "▸  "
	case agent.Idle:
		return "○  "
	case agent.Unknown:
		return "?  "
	case agent.Stopped, agent.Lost:
		return "▪  "
	default:
		return ""
	}
}
