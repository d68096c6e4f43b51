package leftovers

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestASweepTakesOnlyWhatNobodyUses(t *testing.T) {
	dir := t.TempDir()
	files := []struct {
		name       string
		old, stays bool
	}{
		{"k3f9x2md.lock", false, false}, {"k3f9x2me.lock", true, true}, {"instance.lock", true, true},
		{"starting-k3f9x2md", true, false}, {"starting-k3f9x2me", false, true}, {"perch-ABCD2345.command", true, false},
		{"window-calls-suggested", true, true}, {"perch-start-123", true, false}, {"perch-new-ideas", true, true},
		{"perch-new-7/notes.txt", true, true},
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, nil, 0o600))
		if f.old {
			check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
			check(t, os.Chtimes(filepath.Dir(path), time.Time{}, time.Now().Add(-time.Hour)))
		}
	}
	held := flock.New(filepath.Join(dir, "k3f9x2me.lock"))
	check(t, held.Lock())
	defer held.Close()

	Folders{Doors: dir, Locks: dir, Temp: dir}.Sweep()
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(dir, f.name)); (err == nil) != f.stays {
			t.Errorf("%s: stays is %t, and Stat says %v", f.name, f.stays, err)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
