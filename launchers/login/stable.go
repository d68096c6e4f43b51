package login

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// StablePath returns a path to the running program that will still be right after an upgrade. Package managers
// keep each version in a folder of its own, so it prefers the first of the aliases that leads to the same file.
func StablePath(self string, aliases ...string) (string, error) {
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	slashed := filepath.ToSlash(self)
	switch {
	case regexp.MustCompile(`/go-build\d*/|/[0-9a-f]{64}-d/`).MatchString(slashed):
		return "", errors.New("this perch is a temporary build of `go run`; install it with `go install ./cmd/perch`, and try again from that one")
	case strings.Contains(slashed, "/AppTranslocation/"):
		return "", errors.New("macOS runs this perch from a temporary copy; move perch.app to Applications, and try again from there")
	case strings.Contains(slashed, ".app/Contents/MacOS/"):
		// Started through a link, it would not know its bundle, which notifications need.
		return self, nil
	}
	running, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	for _, alias := range aliases {
		if info, err := os.Stat(alias); err == nil && filepath.IsAbs(alias) && os.SameFile(info, running) {
			return alias, nil
		}
	}
	return self, nil
}
