// Package run is the one way perch starts other programs: with no shell, and
// under a deadline unless the program is meant to outlive perch.
package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/sys/text"
)

// DefaultTimeout keeps a wedged program from holding up the next click.
const DefaultTimeout = 2 * time.Second

// ErrTimeout is wrapped by the error for a program that outran its deadline.
var ErrTimeout = errors.New("no answer in time")

// Command is a program and how to start it.
type Command struct {
	// Argv starts with a path, or with a name for Look to find.
	Argv []string
	// Fallback is a path to run if that name is not found.
	Fallback string
	// Name, if set, is what the program is told that it is called.
	Name string
	Dir  string
	// Env holds NAME=value entries that go on top of perch's own environment.
	Env []string
	// Unset names variables that the program must not inherit. A name may end in *.
	Unset []string
	Stdin []byte
	// Input is a pipe to read in place of Stdin. Keep is a file that the program holds open until it ends.
	Input, Keep *os.File
	// Apart gives it a session of its own, so that it finishes even if perch's whole group is signalled.
	Apart bool
	// Outlives is for a command that leaves something running, such as a multiplexer's server. Start implies it.
	Outlives bool
	// Timeout applies to Output; zero is DefaultTimeout.
	Timeout time.Duration
}

// Matches reports whether a name is among some patterns, each a name or a prefix that ends in *.
func Matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || open && strings.HasPrefix(name, prefix)
	})
}

// WithOnly returns the command with these variables as the whole of its environment.
func (c Command) WithOnly(env map[string]string) Command {
	c.Env = nil
	c.Unset = nil
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		c.Unset = append(c.Unset, name)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		c.Env = append(c.Env, name+"="+env[name])
	}
	return c
}

// ShellLine quotes each word for a POSIX shell, for a program that takes a command only as one line.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// Runner starts programs. Tests pass a runtest.Runner.
type Runner interface {
	// Output runs a command to its end and returns its standard output.
	Output(ctx context.Context, c Command) ([]byte, error)
	// Start launches a command that outlives perch. It fails if the program fails at once.
	Start(c Command) error
	// Look returns the path of a program.
	Look(name string) (string, error)
}

// ExitError is a program's own report of failure.
type ExitError struct {
	Program string
	Code    int
	// Message is the first line of its standard error.
	Message string
}

func (e *ExitError) Error() string {
	return e.Program + ": " + cmp.Or(e.Message, e.status())
}

func (e *ExitError) status() string { return fmt.Sprintf("exit status %d", e.Code) }

// System runs real programs. The zero value is ready.
type System struct {
	// Pinned returns the path that the settings give for a program's name, or "".
	Pinned func(name string) string
	// Shell, if set, is asked for a program that is nowhere else.
	Shell *LoginShell
}

var _ Runner = System{}

// Prepare returns the command unstarted, for a caller that gives it a terminal.
func (s System) Prepare(ctx context.Context, c Command) (*exec.Cmd, error) {
	path, searched, err := s.look(c.Argv[0])
	if err != nil {
		if _, missing := os.Stat(c.Fallback); missing != nil {
			return nil, err
		}
		path = c.Fallback
	}
	argv := append([]string{path}, c.Argv[1:]...)
	if c.Outlives {
		argv = s.scoped(ctx, argv)
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	if argv[0] == path {
		cmd.Args[0] = cmp.Or(c.Name, cmd.Args[0])
	}
	if err := adapt(cmd); err != nil {
		return nil, err
	}
	cmd.Dir = c.Dir
	environ := os.Environ()
	// A script needs its interpreter too, as programs installed by npm do.
	if searched == "" {
		searched = s.interpreterPath(path)
	}
	if searched != "" {
		environ = append(environ, "PATH="+searched)
	}
	cmd.Env = append(slices.DeleteFunc(environ, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return Matches(c.Unset, name)
	}), c.Env...)
	return cmd, nil
}

// Output implements Runner.
func (s System) Output(ctx context.Context, c Command) ([]byte, error) {
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	began := time.Now()
	output, err := s.output(ctx, c)
	logOutcome(c, began, err)
	return output, err
}

func (s System) output(ctx context.Context, c Command) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd, err := s.Prepare(ctx, c)
	if err != nil {
		return nil, err
	}
	var stdout boundedOutput
	var stderr outputStart
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if c.Input != nil {
		cmd.Stdin = c.Input
	}
	if c.Keep != nil {
		cmd.ExtraFiles = []*os.File{c.Keep}
	}
	if c.Apart {
		detach(cmd)
	}
	// A stopped tmux server keeps the pipes of a killed client open.
	cmd.WaitDelay = 500 * time.Millisecond
	err = cmd.Run()
	switch {
	case stdout.over:
		return nil, fmt.Errorf("%s: %w", filepath.Base(c.Argv[0]), errTooMuch)
	case err == nil:
		return stdout.kept, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("%s: %w", filepath.Base(c.Argv[0]), ErrTimeout)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return stdout.kept, describe(c, err, string(stderr))
}

func describe(c Command, err error, stderr string) error {
	program := filepath.Base(c.Argv[0])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{Program: program, Code: exit.ExitCode(), Message: text.Cut(text.FirstLine(stderr), 300)}
	}
	return fmt.Errorf("%s: %w", program, err)
}

// Script runs a command that the person wrote, and so may do anything: its output is dropped,
// and at its deadline whatever it started ends with it.
func (s System) Script(ctx context.Context, c Command) error {
	began := time.Now()
	err := s.script(ctx, c)
	logOutcome(c, began, err)
	return err
}

func (s System) script(ctx context.Context, c Command) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd, err := s.Prepare(ctx, c)
	if err != nil {
		return err
	}
	detach(cmd)
	var stderr outputStart
	cmd.Stdin = bytes.NewReader(c.Stdin)
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case err == nil, cmd.ProcessState != nil && cmd.ProcessState.Success():
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s: stopped after %s: %w", filepath.Base(c.Argv[0]), c.Timeout, ErrTimeout)
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return describe(c, err, string(stderr))
	}
}

// longestOutput keeps a program that prints without end from filling memory before its deadline.
const longestOutput = 64 << 20

var errTooMuch = fmt.Errorf("it printed over %d MB", longestOutput>>20)

// boundedOutput is a program's standard output. Its error closes the pipe, which ends most programs.
type boundedOutput struct {
	kept []byte
	over bool
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(b.kept)+len(p) > longestOutput {
		b.over = true
		return 0, errTooMuch
	}
	b.kept = append(b.kept, p...)
	return len(p), nil
}

// outputStart keeps the start of what is written to it.
type outputStart []byte

func (o *outputStart) Write(p []byte) (int, error) {
	const most = 4096
	*o = append(*o, p[:min(len(p), most-len(*o))]...)
	return len(p), nil
}
