package run

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Look implements Runner. A login item's PATH is bare, so it also tries the folders
// that installers use, and last the login shell's PATH.
func (s System) Look(name string) (string, error) {
	path, _, err := s.look(name)
	return path, err
}

// look also returns the PATH that the program must run with, if perch's own did not find it and the shell's did.
func (s System) look(name string) (path, searched string, err error) {
	if s.Pinned != nil {
		name = cmp.Or(s.Pinned(name), name)
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, "", nil
	}
	if filepath.Base(name) == name {
		if path := lookIn(usualFolders(), name); path != "" {
			return path, "", nil
		}
		searched = s.Shell.path()
		if path := lookIn(filepath.SplitList(searched), name); path != "" {
			return path, searched, nil
		}
	}
	return "", "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}

func lookIn(folders []string, name string) string {
	for _, dir := range folders {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

func usualFolders() []string {
	var folders []string
	if home, err := os.UserHomeDir(); err == nil {
		for _, dir := range []string{".local/bin", "bin", ".npm-global/bin", ".bun/bin", ".cargo/bin", "go/bin", ".nix-profile/bin"} {
			folders = append(folders, filepath.Join(home, dir))
		}
	}
	return append(folders, "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/snap/bin")
}
