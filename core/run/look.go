package run

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Look implements Runner. A login item's PATH is bare, so it also tries the folders that installers use.
func (System) Look(name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	if filepath.Base(name) == name {
		for _, dir := range usualFolders() {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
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
