//go:build unix

// Package filestest puts bad things where files belong.
package filestest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"
)

// Huge is the size of a huge file, which is sparse.
const Huge = 1 << 30

// Spoiler makes something at a path that is not the good file.
type Spoiler struct {
	Name string
	Make func(path, good string) error
}

func holding(name string, content func(good string) string) Spoiler {
	return Spoiler{name, func(path, good string) error { return os.WriteFile(path, []byte(content(good)), 0o600) }}
}

var jsonString = regexp.MustCompile(`:"[^"]*"`)

// FIFO blocks whoever opens it carelessly.
var FIFO = Spoiler{"fifo", func(path, _ string) error { return syscall.Mkfifo(path, 0o600) }}

// Spoilers holds every kind.
var Spoilers = []Spoiler{
	FIFO,
	holding("torn", func(good string) string { return good[:len(good)/2] }),
	holding("empty", func(string) string { return "" }),
	holding("list", func(string) string { return "[1, null]\n" }),
	holding("retyped", func(good string) string { return jsonString.ReplaceAllString(good, ":[7]") }),
	{"folder", func(path, _ string) error { return os.Mkdir(path, 0o700) }},
	{"endless", func(path, _ string) error { return os.Symlink("/dev/zero", path) }},
	{"huge", func(path, _ string) error {
		return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, Huge))
	}},
}

// SpoilEach spoils each file below dir in each way, one at a time, and wants look to return. It leaves the files as they were.
func SpoilEach(t *testing.T, dir string, look func()) {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file to spoil below %s: %v", dir, err)
	}
	aside := filepath.Join(t.TempDir(), "good")
	for _, path := range paths {
		good, err := os.ReadFile(path) //nolint:gosec // the test's own
		for _, s := range Spoilers {
			if err := errors.Join(err, os.Rename(path, aside), s.Make(path, string(good))); err != nil {
				t.Fatal(err)
			}
			if !returns(look) {
				t.Fatalf("still looking, with %s spoiled as %q", path, s.Name)
			}
			if err := errors.Join(os.Remove(path), os.Rename(aside, path)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func returns(look func()) bool {
	done := make(chan struct{})
	go func() {
		defer close(done)
		look()
	}()
	select {
	case <-done:
		return true
	case <-time.After(30 * time.Second):
		return false
	}
}
