package files

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEachWindowsProgramFindsTheOther(t *testing.T) {
	dir := t.TempDir()
	console, windowless, unix := filepath.Join(dir, "perch.exe"), filepath.Join(dir, "perchw.exe"), filepath.Join(dir, "perch")
	if got := WithoutConsole(console); got != console {
		t.Errorf("with no twin: %s", got)
	}
	for _, path := range []string{console, windowless} {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{console, windowless} {
		if WithConsole(path) != console || WithoutConsole(path) != windowless {
			t.Errorf("%s gives %s and %s", path, WithConsole(path), WithoutConsole(path))
		}
	}
	if got := WithoutConsole(unix); got != unix {
		t.Errorf("on other systems: %s", got)
	}
}
