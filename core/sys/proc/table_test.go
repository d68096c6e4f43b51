package proc

import (
	"context"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// TestMain doubles as a child that echoes until its input ends.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "as a child") {
		_, _ = io.Copy(os.Stdout, os.Stdin)
		return
	}
	m.Run()
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// The only process looked at is the test's own child.
func TestAChildIsReadAndItsDeathIsHeard(t *testing.T) {
	self, _ := os.Executable()
	child := exec.Command(self, "as a child")
	child.Dir = t.TempDir()
	child.Env = []string{"WANTED=a=b", "API_KEY=secret"}
	input, _ := child.StdinPipe()
	echo, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Wait() }()
	_, _ = input.Write([]byte("x"))
	_, _ = echo.Read(make([]byte, 1))

	table := System{}
	p, err := table.Get(child.Process.Pid)
	if err != nil || p.Name != "proc.test" || p.Parent != os.Getpid() || !p.Mine || time.Since(p.Started).Abs() > time.Hour {
		t.Errorf("got %+v, %v", p, err)
	}
	if env, err := table.Env(p.PID, "WANTED", "ABSENT"); !maps.Equal(env, map[string]string{"WANTED": "a=b"}) {
		t.Errorf("kept %v, %v", env, err)
	}
	if args, err := table.Args(p.PID); !slices.Equal(args, child.Args) {
		t.Errorf("arguments %q, %v", args, err)
	}
	if dir, err := table.Cwd(p.PID); !sameFile(dir, child.Dir) {
		t.Errorf("folder %q, %v", dir, err)
	}
	if exe, err := table.Exe(p.PID); !sameFile(exe, self) {
		t.Errorf("program %q, %v", exe, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if AwaitExit(cancelled, p.Ref) {
		t.Error("a live process was reported as ended")
	}
	if !AwaitExit(t.Context(), Ref{PID: p.PID, Start: p.Start + 1}) {
		t.Error("a recycled pid was waited for")
	}
	go func() { _ = input.Close() }()
	if !AwaitExit(t.Context(), p.Ref) {
		t.Error("the death was not heard")
	}
}

func TestNixsNamesAreUnwrapped(t *testing.T) {
	for name, want := range map[string]string{
		".codex-wrapped": "codex", ".opencode-wrapp": "opencode", ".claude-wrapped_": "claude", "..claude-wrappe": "claude", ".claude-unwrapp": "claude",
		"/nix/bin/..gemini-wrapped-wrapped": "/nix/bin/gemini", ".cursor-agent-w": "cursor-agent",
		".opencode": ".opencode", ".a-w": ".a-w", "gift-wrapped": "gift-wrapped", ".": ".", "": "",
	} {
		if got := Unwrapped(name); got != want {
			t.Errorf("%q gave %q", name, got)
		}
	}
}
