package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"perch/core/paths"
	"perch/core/proc"
)

const (
	defaultFolder = ".claude"
	// FolderVariable moves a session's config folder.
	FolderVariable = "CLAUDE_CONFIG_DIR"
)

// folderOf returns the config folder that a process uses.
func folderOf(table proc.Table, pid int, userHome string) (string, error) {
	env, err := table.Env(pid, FolderVariable, paths.HomeVariable())
	if err != nil {
		return "", err
	}
	dir := cmp.Or(env[FolderVariable], filepath.Join(cmp.Or(env[paths.HomeVariable()], userHome), defaultFolder))
	if filepath.IsAbs(dir) {
		return dir, nil
	}
	cwd, err := table.Cwd(pid)
	return filepath.Join(cwd, dir), err
}

// resolveFolder follows links as far as the path exists, so a folder has one name before and after it is made.
func resolveFolder(dir string) string {
	dir = filepath.Clean(dir)
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(resolveFolder(parent), filepath.Base(dir))
	}
	return dir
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
