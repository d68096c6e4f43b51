package proc

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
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

// The only process looked at is the test's own child.
func TestAChildIsReadAndItsDeathIsHeard(t *testing.T) {
	child := exec.Command("cat")
	child.Env = []string{"WANTED=a=b", "API_KEY=secret"}
	input, _ := child.StdinPipe()
	echo, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Wait() }()
	_, _ = input.Write([]byte("x"))
	_, _ = echo.Read(make([]byte, 1))

	p, err := System{}.Get(child.Process.Pid)
	if err != nil || p.Name != "cat" || p.Parent != os.Getpid() || !p.Mine {
		t.Errorf("got %+v, %v", p, err)
	}
	if env, _ := (System{}).Env(p.PID, "WANTED", "ABSENT"); !maps.Equal(env, map[string]string{"WANTED": "a=b"}) {
		t.Errorf("kept %v", env)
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
