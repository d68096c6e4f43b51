package claude

import (
	"os"
	"path/filepath"

	"perch/core/sys/proc"
)

// isDesktopApp tells Claude's desktop app, which on Windows is claude.exe too, by the archive that Electron keeps beside it.
func isDesktopApp(table proc.Table, p proc.Process) bool {
	exe, err := table.Exe(p.PID)
	if err != nil || !filepath.IsAbs(exe) {
		return false
	}
	_, err = os.Stat(filepath.Join(filepath.Dir(exe), "resources", "app.asar"))
	return err == nil
}
