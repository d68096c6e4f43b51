package fswatch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The test plays kqueue's part, as its manual describes it.
func TestADescriptorForEachPathWithinTheBudget(t *testing.T) {
	folder := filepath.FromSlash("/sessions")
	entry, late := filepath.Join(folder, "1.json"), filepath.Join(folder, "2.json")
	exists, held, next := map[string]bool{folder: true}, map[string]int{}, 0
	w := watching(t)
	w.source.close()
	d := &descriptors{watcher: w, budget: 2}
	d.release = func(fd int) { maps.DeleteFunc(held, func(_ string, n int) bool { return n == fd }) }
	d.open = func(path string) (int, bool, error) {
		if !exists[path] {
			return 0, false, fs.ErrNotExist
		}
		next++
		held[path] = next
		return next, path == folder, nil
	}
	w.source = d
	file, err := os.Stat(t.TempDir())
	must(t, err)
	w.stat = func(string) (fs.FileInfo, error) { return file, nil }
	expectHeld := func(want ...string) {
		t.Helper()
		if got := slices.Sorted(maps.Keys(held)); !slices.Equal(got, want) {
			t.Fatalf("holds %q, want %q", got, want)
		}
	}
	w.Watch([]string{folder, entry, late})
	w.Take()

	exists[entry] = true
	d.heard(held[folder], false)
	await(t, w, entry)
	expectHeld(folder, entry)

	old := held[entry]
	d.heard(old, true)
	await(t, w, entry)
	if held[entry] == old {
		t.Error("the file that was replaced is still the one watched")
	}

	exists[late] = true
	w.Poll()
	await(t, w, late)
	expectHeld(folder, entry)
	if w.Problem() == nil {
		t.Error("polling past the budget is not reported")
	}
	w.Watch([]string{folder, late})
	expectHeld(folder, late)
	d.close()
	expectHeld()
}
