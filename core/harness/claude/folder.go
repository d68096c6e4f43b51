package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"perch/core/harness"
	"perch/core/sys/proc"
)

const (
	defaultFolder = ".claude"
	// folderVariable moves a session's config folder.
	folderVariable = "CLAUDE_CONFIG_DIR"
)

// folderOf returns the config folder that a process uses.
func folderOf(table proc.Table, pid int, userHome string) (string, error) {
	return harness.Folder{Variable: folderVariable, Default: defaultFolder}.Of(table, pid, userHome)
}

// ownFolder is the one that `claude` would use if it were typed where perch was.
func ownFolder() []string {
	if dir := os.Getenv(folderVariable); filepath.IsAbs(dir) {
		return []string{dir}
	}
	return nil
}

// accountName goes by the folder's name, since the login itself is in files that hold secrets.
func accountName(dir string, all []string, defaultDir string) string {
	short := func(dir string) string {
		if dir == defaultDir {
			return "default"
		}
		name := strings.Trim(strings.TrimPrefix(strings.TrimPrefix(filepath.Base(dir), "."), "claude"), "-_.")
		return cmp.Or(name, strings.TrimPrefix(filepath.Base(filepath.Dir(dir)), "."))
	}
	for _, other := range all {
		if other != dir && dir != defaultDir && short(other) == short(dir) {
			return dir
		}
	}
	return short(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
