package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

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
