package control

import "path/filepath"

// SharedFolder makes the private folder that every process of the user finds, whatever its environment.
func (a Address) SharedFolder() (string, error) {
	dir := filepath.Dir(a.Landmark)
	return dir, privateFolder(dir)
}
