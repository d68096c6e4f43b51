// Package runtest is a strict stand-in for the runner of outside programs.
package runtest

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"perch/core/sys/run"
)

// Runner fails its test on a call that was not expected, and on an expected one that never came.
type Runner struct {
	// Installed maps the names that Look finds to their paths.
	Installed map[string]string

	t        testing.TB
	mu       sync.Mutex
	expected []*Call
	ran      []run.Command
}

var _ run.Runner = (*Runner)(nil)

// Call is one expected command and its result.
type Call struct {
	argv   []string
	output string
	err    error
}

// New returns a runner that expects nothing yet.
func New(t testing.TB) *Runner {
	r := &Runner{t: t, Installed: map[string]string{}}
	t.Cleanup(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, call := range r.expected {
			t.Errorf("never ran: %q", call.argv)
		}
	})
	return r
}

// Expect adds one call with exactly these arguments. Calls may come in any order.
func (r *Runner) Expect(argv ...string) *Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := &Call{argv: argv}
	r.expected = append(r.expected, call)
	return call
}

// Prints sets the call's standard output.
func (c *Call) Prints(output string) { c.output = output }

// Fails sets the call's error.
func (c *Call) Fails(err error) { c.err = err }

// Ran returns the commands so far, for a look at their environment, folder or input.
func (r *Runner) Ran() []run.Command {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ran)
}

// Output implements run.Runner.
func (r *Runner) Output(_ context.Context, c run.Command) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ran = append(r.ran, c)
	i := slices.IndexFunc(r.expected, func(call *Call) bool { return slices.Equal(call.argv, c.Argv) })
	if i < 0 {
		r.t.Errorf("unexpected command: %q", c.Argv)
		return nil, fmt.Errorf("unexpected command %q", c.Argv)
	}
	call := r.expected[i]
	r.expected = slices.Delete(r.expected, i, i+1)
	return []byte(call.output), call.err
}

// Start implements run.Runner.
func (r *Runner) Start(c run.Command) error {
	_, err := r.Output(context.Background(), c)
	return err
}

// Look implements run.Runner.
func (r *Runner) Look(name string) (string, error) {
	if path, ok := r.Installed[name]; ok {
		return path, nil
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}
