package tray

import (
	"path/filepath"

	"github.com/charmbracelet/x/ansi"

	"perch/core/sys/text"
)

// folderEntries names each folder, and says where it is by the end of its parent's path.
func folderEntries(folders []string) []entry {
	var entries []entry
	for _, dir := range folders {
		parent := text.Line(filepath.Dir(dir))
		if over := ansi.StringWidth(parent) - taskWidth; over > 0 {
			parent = ansi.TruncateLeft(parent, over+1, "…")
		}
		entries = append(entries, entry{label: fit(filepath.Base(dir), taskWidth) + dot + parent, does: command{verb: verbNew, dir: dir}})
	}
	return entries
}
