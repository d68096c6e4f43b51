//go:build unix

package run

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"perch/core/sys/fuzztest"
)

func TestTheLoginShellIsAskedOnceAndLast(t *testing.T) {
	home := t.TempDir()
	for name, content := range map[string]string{
		".profile":          "echo noise; echo >>~/asked\ncase $- in *i*) export PATH=~/odd:$PATH TWO='a\nb';; esac\n",
		"odd/perch-script":  "#!/usr/bin/env perch-runtime\n",
		"bin/perch-usual":   "#!/usr/bin/env perch-runtime\n",
		"odd/perch-runtime": "#!/bin/sh\necho ran\n",
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	asked := func() int { lines, _ := os.ReadFile(filepath.Join(home, "asked")); return len(lines) }
	s := System{Shell: &LoginShell{}, Pinned: func(name string) string { return map[string]string{"pinned": "/bin/sh"}[name] }}

	if path, err := s.Look("pinned"); path != "/bin/sh" || asked() != 0 {
		t.Errorf("a pinned program = %q, %v, after %d shells", path, err, asked())
	}
	if output, err := s.Output(t.Context(), Command{Argv: []string{"perch-script"}}); string(output) != "ran\n" {
		t.Errorf("a script and its interpreter on the shell's PATH: %q, %v", output, err)
	}
	for _, script := range []string{"perch-usual", home + "/bin/perch-usual"} {
		if output, err := s.Output(t.Context(), Command{Argv: []string{script}}); string(output) != "ran\n" {
			t.Errorf("%s, with only its interpreter on the shell's PATH: %q, %v", script, output, err)
		}
	}
	if _, err := s.Look("perch-absent"); err == nil {
		t.Error("found a program that is nowhere")
	}
	if environ, err := s.Shell.Environ(); !slices.Contains(environ, "TWO=a\nb") || asked() != 1 {
		t.Errorf("no variable of two lines after %d shells: %v", asked(), err)
	}
}

func TestALoginShellThatGaveNoAnswerIsAskedAgain(t *testing.T) {
	home := t.TempDir()
	profile := filepath.Join(home, ".profile")
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	var shell LoginShell
	fuzztest.Write(t, profile, "kill -9 $$\n") // as perch does to one that is too slow
	if environ, err := shell.Environ(); err == nil || !slices.Contains(environ, "HOME="+home) {
		t.Fatalf("with no answer: %v", err)
	}
	fuzztest.Write(t, profile, "export ANSWER=yes\n")
	shell.failedAt = shell.failedAt.Add(-time.Second)
	if environ, err := shell.Environ(); err != nil || !slices.Contains(environ, "ANSWER=yes") {
		t.Errorf("a second later: %v", err)
	}
}

func TestAProcessAdoptsTheLoginShellsEnvironment(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "SHELL": "/bin/sh", "PATH": "/usr/bin:/bin", "TERM": "the window's"} {
		t.Setenv(name, value)
	}
	fuzztest.Write(t, filepath.Join(home, ".profile"), "export PATH=/brew\n")
	if err := new(LoginShell).Adopt(); err != nil || os.Getenv("PATH") != "/brew" || os.Getenv("TERM") != "the window's" {
		t.Errorf("PATH %q, TERM %q, %v", os.Getenv("PATH"), os.Getenv("TERM"), err)
	}
}

func TestTheProgramOfARemovedVersionGivesWayToItsSuccessor(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	defer func(program, typed string) { ownProgram, os.Args[0] = program, typed }(ownProgram, os.Args[0])
	ownProgram = dir + "/1.0/perch-under-test"
	os.Args[0] = dir + "/link"
	if runtime.GOOS == "linux" {
		if got := Surviving(System{}, ownProgram); got != fmt.Sprintf("/proc/%d/exe", os.Getpid()) {
			t.Errorf("with no successor: %s", got)
		}
	}
	for _, want := range []string{dir + "/perch-under-test", dir + "/link"} {
		if err := os.Symlink("/bin/sh", want); err != nil {
			t.Fatal(err)
		}
		if got := Surviving(System{}, ownProgram); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
