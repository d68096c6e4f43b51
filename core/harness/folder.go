package harness

import (
	"cmp"
	"path/filepath"

	"perch/core/sys/files"
	"perch/core/sys/proc"
)

// Folder says where a program keeps its files.
type Folder struct {
	// Variable names the folder. Without it, Default is its path in the home folder.
	Variable, Default string
}

// Of returns the folder that a process uses.
func (f Folder) Of(table proc.Table, pid int, userHome string) (string, error) {
	env, err := table.Env(pid, f.Variable, files.HomeVariable())
	if err != nil {
		return "", err
	}
	dir := f.in(env, userHome)
	if filepath.IsAbs(dir) {
		return dir, nil
	}
	cwd, err := table.Cwd(pid)
	return filepath.Join(cwd, dir), err
}

// For returns the folder that a session will use, with its links followed.
func (f Folder) For(s Session, userHome string) string {
	dir := f.in(s.Env, userHome)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	return files.Resolve(dir)
}

func (f Folder) in(env map[string]string, userHome string) string {
	return cmp.Or(env[f.Variable], filepath.Join(cmp.Or(env[files.HomeVariable()], userHome), f.Default))
}
