package files

import "path/filepath"

// Resolve follows links as far as the path exists, so a folder has one name before and after it is made.
func Resolve(dir string) string {
	dir = filepath.Clean(dir)
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(Resolve(parent), filepath.Base(dir))
	}
	return dir
}
