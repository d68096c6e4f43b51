package host

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"perch/core/host/format"
)

func shellCommands() map[string]handler {
	return map[string]handler{
		"run-shell":   {"bCEcdt", ofPane, inBackground(runShell)},
		"if-shell":    {"bFt", ofPane, inBackground(ifShell)},
		"source-file": {"nq", ofNothing, sourceFile},
	}
}

// inBackground lets -b return before the command is done.
func inBackground(run func(*cmdContext) error) func(*cmdContext) error {
	return func(c *cmdContext) error {
		if !c.Has('b') {
			return run(c)
		}
		background := &cmdContext{host: c.host, client: c.client, request: c.request, here: c.here, depth: c.depth, Command: c.Command, pane: c.pane}
		go c.locked(background.Name, func() { background.showResult(run(background)) })
		return nil
	}
}

// shell prepares a line for /bin/sh, with the environment of a pane.
func (c *cmdContext) shell(line string, p *pane) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", line)
	env := maps.Clone(c.env)
	maps.Copy(env, p.window.session.env)
	env.set(c.paneVariables(p.window.session, p.id))
	cmd.Env = env.entries()
	cmd.Dir = c.folder(p)
	// What it leaves running may hold its output open.
	cmd.WaitDelay = time.Second
	return cmd
}

func runShell(c *cmdContext) (err error) {
	if c.Has('d') {
		seconds, err := strconv.ParseFloat(c.Get('d'), 64)
		if err != nil {
			return fmt.Errorf("invalid delay time: %s", c.Get('d'))
		}
		c.unlocked(func() { time.Sleep(time.Duration(seconds * float64(time.Second))) })
	}
	if len(c.Args) == 0 || c.pane.closed {
		return nil
	}
	line := c.expand(c.Arg(0), c.pane)
	if c.Has('C') {
		return c.runText(line)
	}
	cmd := c.shell(line, c.pane)
	out := &capped{}
	cmd.Stdout = out
	if c.Has('E') {
		cmd.Stderr = out
	}
	c.unlocked(func() { err = cmd.Run() })
	c.out.Write(out.kept)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return fmt.Errorf("'%s' returned %d", line, exit.ExitCode())
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// capped keeps the first megabyte of a program's output.
type capped struct{ kept []byte }

func (c *capped) Write(output []byte) (int, error) {
	c.kept = append(c.kept, output[:min(len(output), 1<<20-len(c.kept))]...)
	return len(output), nil
}

func ifShell(c *cmdContext) error {
	condition := c.expand(c.Arg(0), c.pane)
	holds := format.True(condition)
	if !c.Has('F') {
		cmd := c.shell(condition, c.pane)
		c.unlocked(func() { holds = cmd.Run() == nil })
	}
	if holds {
		return c.runText(c.Arg(1))
	}
	return c.runText(c.Arg(2))
}

// sourceFile goes on past a command that fails, since a file written for tmux is likely to hold some.
func sourceFile(c *cmdContext) error {
	// The file's commands replace this one in c.
	names := c.Args
	checkOnly := c.Has('n')
	quiet := c.Has('q')
	var failures []error
	for _, name := range names {
		if path := c.path(name); strings.HasSuffix(path, ".toml") && !checkOnly {
			if _, err := os.Stat(path); err != nil && !quiet {
				return err
			}
			c.faults = c.applySettings(path)
			if len(c.faults) > 0 {
				failures = append(failures, errors.New(strings.Join(c.faults, "\n")))
			}
			continue
		}
		data, err := c.read(name)
		if errors.Is(err, fs.ErrNotExist) && quiet {
			continue
		}
		if err != nil {
			return err
		}
		lines, err := c.parse(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for at, line := range lines {
			_, err = c.check(line)
			if err == nil && !checkOnly {
				err = c.run(lines[at : at+1])
			}
			if errors.Is(err, errTooDeep) {
				return err
			}
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
