package rig

import (
	"os"
	"path/filepath"
	"testing"
)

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
