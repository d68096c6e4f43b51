package rig

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(out))), nil
})

// perchBinary builds perch once. Each checkout keeps its binary, so an unchanged one is not linked again.
var perchBinary = sync.OnceValues(func() (string, error) {
	if other := os.Getenv("PERCH_TEST_BINARY"); other != "" {
		return filepath.Abs(other)
	}
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	if err := dependOnSource(root); err != nil {
		return "", err
	}
	binary := filepath.Join(cacheDir(), "perch-tests", fmt.Sprintf("%.4x", sha256.Sum256([]byte(root))), "perch")
	var tags string
	if macLike() {
		tags = "maclike"
		binary += "-maclike"
	}
	build := exec.Command("go", "build", "-tags", tags, "-o", binary, "./cmd/perch")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build perch: %w\n%s", err, out)
	}
	return binary, nil
})

// dependOnSource opens every source folder, which makes `go test` drop its cached results when one changes.
func dependOnSource(root string) error {
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		return err
	})
}

// Prepared is where a world finds what RunPrepared made for it.
const Prepared = artifactsDir

// RunPrepared is Run for a story that needs something built, which a world cannot do: it has no Go.
// Prepare runs first, outside the world, and fills an empty folder.
func RunPrepared(t *testing.T, prepare func(source, dir string), story func(w *World)) {
	t.Helper()
	if os.Getenv(insideVar) == "" {
		skipUnlessWanted(t)
		source, err := moduleRoot()
		dir := filepath.Join(cacheDir(), "perch-tests", "artifacts", t.Name())
		if err == nil {
			err = os.RemoveAll(dir)
		}
		if err == nil {
			err = os.MkdirAll(dir, 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
		prepare(source, dir)
	}
	Run(t, story)
}
