// Package remote is other machines: the links that bring their rows, and the calls that act on them.
// All that a machine sends is untrusted. It is bounded and cleaned here, and of it only an id that
// has been checked ever reaches a command line, which runs on that same machine.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"perch/core/store/config"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

// search finds perch where a command with no login gets a bare PATH. It has nothing that any shell reads within single quotes.
const search = `PATH="$PATH:$HOME/.local/bin:$HOME/bin:$HOME/go/bin:$HOME/.nix-profile/bin:/opt/homebrew/bin:/usr/local/bin` +
	`:/home/linuxbrew/.linuxbrew/bin:/Applications/perch.app/Contents/MacOS"; exec perch "$@"`

// Runner starts ssh, or a remote's own command.
type Runner interface {
	Prepare(ctx context.Context, c run.Command) (*exec.Cmd, error)
}

// machine is a way to run perch on a remote.
type machine struct {
	config.Remote
	// offPath has a command search for perch, as ssh always does. A container may have no shell, so it is the second try.
	offPath bool
}

// argv runs perch there. No argument may need quoting.
func (m machine) argv(terminal bool, args ...string) []string {
	if m.SSH != "" {
		// As a master, a link would take the person's own sessions down with it. Their ports, display, keys and tickets stay theirs too.
		options := []string{"-T", "-x", "-a", "-k", "-o", "ControlMaster=no", "-o", "ClearAllForwardings=yes"}
		if terminal {
			options = []string{"-t"}
		}
		return slices.Concat([]string{"ssh"}, options,
			[]string{"-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o", "RemoteCommand=none", "--", m.SSH, "exec sh -c '" + search + "' perch"}, args)
	}
	prefix := m.Command
	if terminal && m.AttachCommand != nil {
		prefix = m.AttachCommand
	}
	if m.offPath {
		return slices.Concat(prefix, []string{"sh", "-c", search, "perch"}, args)
	}
	return slices.Concat(prefix, []string{"perch"}, args)
}

// prepare returns perch there, unstarted, and what will hold its complaints.
func (m machine) prepare(ctx context.Context, runner Runner, args ...string) (*exec.Cmd, *capped, error) {
	argv := m.argv(false, args...)
	command := run.Command{Argv: argv}
	if m.SSH != "" {
		command.Env = askpassVariables()
	}
	cmd, err := runner.Prepare(ctx, command)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil, fmt.Errorf("%s is not installed here; install it, or give its path under [paths] in the settings", argv[0])
	} else if err != nil {
		return nil, nil, err
	}
	stderr := &capped{limit: 64 << 10}
	cmd.Stderr = &askWatch{stderr, cmd}
	cmd.WaitDelay = 500 * time.Millisecond
	isolate(cmd)
	return cmd, stderr, nil
}

var (
	errMissing = errors.New("perch was not found there; install it on that machine, on its PATH or in ~/.local/bin")
	errOlder   = errors.New("the perch there is too old for this one; upgrade it")
	errLogin   = errors.New("ssh cannot log in without asking")
	errTooMuch = errors.New("it sent more than perch accepts")
)

// explain says why perch there ended, or never began.
func (m machine) explain(ended error, stderr string) error {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ended); ok {
		code = exit.ExitCode()
	}
	said := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(stderr, w) })
	}
	trimmed := strings.TrimSpace(stderr)
	last := text.Fit(trimmed[strings.LastIndexByte(trimmed, '\n')+1:], 200)
	switch {
	case code == 126, code == 127, said("executable file not found", "execvp perch"):
		return errMissing
	case said("perch: unknown flag", "perch: unknown command"), code == 2 && said("unknown flag", "unknown command"):
		return errOlder
	case m.SSH != "" && said("Host key verification failed"):
		return fmt.Errorf("ssh does not trust its host key; run `ssh %s` once in a terminal, and check the key", m.SSH)
	case m.SSH != "" && said(askedMark):
		return fmt.Errorf("%w on a jump host; run `ssh %s` in a terminal to see what it asks, and add or unlock a key for that host", errLogin, m.SSH)
	case m.SSH != "" && said("Permission denied (", "Too many authentication failures"):
		return fmt.Errorf("%w; add a key with `ssh-copy-id %s`, or unlock yours with `ssh-add`", errLogin, m.SSH)
	case last == "" && code > 0:
		return fmt.Errorf("the link closed with exit status %d", code)
	}
	return errors.New(cmp.Or(last, "the link closed"))
}

// capped keeps what is written to it, and fails beyond its limit, which closes the writer's pipe.
type capped struct {
	limit int
	kept  []byte
	over  bool
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.kept)+len(p) > c.limit {
		c.over = true
		return 0, errTooMuch
	}
	c.kept = append(c.kept, p...)
	return len(p), nil
}

// withoutPreamble drops what a shell's start-up files printed before perch's reply or list, with or without a line end.
func withoutPreamble(output []byte) []byte {
	return output[max(bytes.LastIndex(output, []byte(`{"version":`)), 0):]
}
