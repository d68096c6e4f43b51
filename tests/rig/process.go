package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Cmd is a program to run in the world.
type Cmd struct {
	Argv []string
	// Dir defaults to Home.
	Dir string
	// Env holds NAME=value entries, added to the world's environment.
	Env []string
	// Bare starts from what a login item gets, in place of the world's environment: a short PATH and the desktop.
	Bare  bool
	Stdin string
}

// Command is a Cmd with only its arguments set.
func Command(argv ...string) Cmd { return Cmd{Argv: argv} }

func (c Cmd) String() string { return strings.Join(c.Argv, " ") }

func (c Cmd) build() *exec.Cmd {
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir = c.Dir
	if c.Dir == "" {
		cmd.Dir = Home
	}
	cmd.Env = os.Environ()
	if c.Bare {
		cmd.Env = append(loginEnv(), "PATH=/usr/bin:/bin")
		for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP"} {
			if value := os.Getenv(name); value != "" {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
		}
	}
	cmd.Env = append(cmd.Env, c.Env...)
	// A server that the program leaves behind may keep its output open.
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// Result is how a program ended. Code is -1 after a signal.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d, stdout %q, stderr %q", r.Code, r.Stdout, r.Stderr)
}

// Process is a running program, in a session of its own.
type Process struct {
	PID int

	w              *World
	name           string
	cmd            *exec.Cmd
	stdout, stderr buffer
	ended          chan struct{}
}

// Start starts a program and leaves it running. A failed test prints its output.
func (w *World) Start(c Cmd) *Process {
	w.T.Helper()
	p := w.start(c)
	w.OnFailure("output of "+c.String(), func() string { return p.Stdout() + p.Stderr() })
	return p
}

func (w *World) start(c Cmd) *Process {
	w.T.Helper()
	p := w.newProcess(c)
	p.cmd.Stdout = &p.stdout
	p.cmd.Stderr = &p.stderr
	if c.Stdin != "" {
		p.cmd.Stdin = strings.NewReader(c.Stdin)
	}
	p.cmd.SysProcAttr = ownSession()
	p.started(p.cmd.Start())
	return p
}

func (w *World) newProcess(c Cmd) *Process {
	return &Process{w: w, name: c.String(), cmd: c.build(), ended: make(chan struct{})}
}

func (p *Process) started(err error) {
	p.w.T.Helper()
	if errors.Is(err, exec.ErrNotFound) {
		err = notInstalled(p.cmd.Args[0])
	}
	p.w.Check(err)
	p.PID = p.cmd.Process.Pid
	go func() {
		_ = p.cmd.Wait() // Process.Wait reports the exit code.
		close(p.ended)
	}()
}

// Exec runs a program to its end.
func (w *World) Exec(c Cmd) Result {
	w.T.Helper()
	return w.start(c).Wait()
}

// Must runs a program that has to succeed, and returns its output without the last newline.
func (w *World) Must(argv ...string) string {
	w.T.Helper()
	return w.must(Command(argv...))
}

func (w *World) must(c Cmd) string {
	w.T.Helper()
	result := w.Exec(c)
	if result.Code != 0 {
		w.T.Fatalf("%v: %v", c, result)
	}
	return strings.TrimSuffix(result.Stdout, "\n")
}

// Stdout is what the program has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is what the program has printed there so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Running reports whether the program has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Wait waits for the program to end.
func (p *Process) Wait() Result {
	p.w.T.Helper()
	select {
	case <-p.ended:
	case <-time.After(Patience):
		p.w.T.Fatalf("gave up waiting for `%s` to end: stdout %q, stderr %q", p.name, p.Stdout(), p.Stderr())
	}
	return Result{p.Stdout(), p.Stderr(), p.cmd.ProcessState.ExitCode()}
}

// Stop sends a signal, and waits for the program to end.
func (p *Process) Stop(signal os.Signal) Result {
	p.w.T.Helper()
	p.w.Check(p.cmd.Process.Signal(signal))
	return p.Wait()
}

// Signal sends a signal to any process of the world.
func (w *World) Signal(pid int, signal os.Signal) {
	w.T.Helper()
	if pid <= 1 {
		w.T.Fatalf("%d is not the pid of a program in this test", pid)
	}
	process, err := os.FindProcess(pid)
	w.Check(err)
	w.Check(process.Signal(signal))
}

// Suspend stops a process with SIGSTOP, waits until it has stopped, and returns what lets it go on.
func (w *World) Suspend(pid int) (resume func()) {
	w.T.Helper()
	w.Must("kill", "-STOP", strconv.Itoa(pid))
	w.AwaitSuspended(pid)
	return func() { w.Must("kill", "-CONT", strconv.Itoa(pid)) }
}

// AwaitSuspended waits until a signal has stopped a process.
func (w *World) AwaitSuspended(pid int) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("process %d to stop", pid), func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return bytes.Contains(stat, []byte(") T "))
	})
}

// Alive reports whether a process exists and has not ended.
func Alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

// output is for looks that may come to nothing: it never fails the test.
func output(argv ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output()
	return strings.TrimSuffix(string(out), "\n")
}

type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
