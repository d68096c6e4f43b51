package logfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheLogStaysWithinItsCap(t *testing.T) {
	dir := t.TempDir()
	for range 40 {
		if _, err := File(filepath.Join(dir, "perch.log")).Write(make([]byte, 100<<10)); err != nil {
			t.Fatal(err)
		}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Size() > sizeLimit {
			t.Errorf("%s holds %d bytes", entry.Name(), info.Size())
		}
	}
	if len(entries) != 2 {
		t.Errorf("%d files", len(entries))
	}
}
