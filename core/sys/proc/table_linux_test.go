package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestStatWithBracketsInTheName(t *testing.T) {
	stat := "42 (a) b (c) T 7 42 40 34819 43 0 0 0 0 0 30 20 0 0 20 0 1 0 47319" + strings.Repeat(" 0", 15) + " 17 0\n"
	got, err := parseStat(42, []byte(stat))
	want := Process{
		Ref: Ref{PID: 42, Start: 47319}, Name: "a) b (c", Parent: 7, Group: 42, Session: 40,
		TTY: "/dev/pts/3", Foreground: 43, Suspended: true, CPU: 500 * time.Millisecond,
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := parseStat(42, []byte(strings.Replace(stat, " 17 0", " -1 0", 1))); !errors.Is(err, ErrGone) {
		t.Errorf("a thread gave %v", err)
	}
}

func TestAProgramWhoseFileIsCalledByItsVersionGetsItsName(t *testing.T) {
	shell, err := os.ReadFile("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "tool", "versions", "2.1.328")
	if err := os.MkdirAll(filepath.Dir(program), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(program, shell, 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := &exec.Cmd{Path: program, Args: []string{"sh", "-c", "echo; read line"}}
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	_, _ = output.Read(make([]byte, 1)) // the kernel renames a process late in its exec
	if p, err := (System{}).Get(cmd.Process.Pid); err != nil || p.Name != "tool" {
		t.Errorf("got %q, %v", p.Name, err)
	}
}
