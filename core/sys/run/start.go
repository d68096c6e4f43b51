package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// startGrace is how long a launched program gets to fail, as a terminal with no display does.
const startGrace = 300 * time.Millisecond

// Start implements Runner.
func (s System) Start(c Command) error {
	c.Outlives = true
	c.Timeout = 0
	began := time.Now()
	err := s.start(c)
	logOutcome(c, began, err)
	return err
}

func (s System) start(c Command) error {
	cmd, err := s.Prepare(context.Background(), c)
	if err != nil {
		return err
	}
	detach(cmd)
	// A pipe would break when perch quits, and take the program with it.
	stderr, err := scratchFile()
	if err == nil {
		defer stderr.Close()
		cmd.Stderr = stderr
	}
	if err := cmd.Start(); err != nil {
		return describe(c, err, "")
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case <-time.After(startGrace):
		return nil
	case err := <-exited:
		if err == nil {
			return nil
		}
		said := make([]byte, 4096)
		n, _ := stderr.ReadAt(said, 0)
		return describe(c, err, string(said[:n]))
	}
}

// Become hands this terminal to a command. It returns only when that fails or,
// on Windows, when the command ends.
func (s System) Become(c Command) error {
	cmd, err := s.Prepare(context.Background(), c)
	if err != nil {
		return err
	}
	began := time.Now()
	if err := become(cmd); err != nil {
		err = describe(c, err, "")
		logOutcome(c, began, err)
		return err
	}
	return nil
}

// scoped returns the arguments that start a program outside perch's systemd unit, if it runs in one.
// When a unit ends, systemd kills all that it started, whatever their session.
func (s System) scoped(ctx context.Context, argv []string) []string {
	if os.Getenv("INVOCATION_ID") == "" {
		return argv
	}
	// systemd-run expands $ in the arguments unless told not to, since systemd 254. Earlier versions lack that flag.
	for _, flags := range [][]string{{"--expand-environment=no"}, nil} {
		prefix := slices.Concat([]string{"systemd-run", "--user", "--scope", "--quiet", "--collect"}, flags, []string{"--"})
		if _, err := s.Output(ctx, Command{Argv: slices.Concat(prefix, []string{"true"})}); err == nil {
			return slices.Concat(prefix, argv)
		}
	}
	return argv
}

// checkBatchArguments guards what npm installs on Windows: a batch file, whose arguments cmd.exe reads as code however they are quoted.
func checkBatchArguments(program string, args []string) error {
	if kind := strings.ToLower(filepath.Ext(program)); kind != ".cmd" && kind != ".bat" {
		return nil
	}
	for _, arg := range args {
		if i := strings.IndexAny(arg, "\"%!^&|<>\r\n"); i >= 0 {
			return fmt.Errorf("%s is a batch file, which cannot safely be given %q; install the program's own .exe", filepath.Base(program), arg[i:i+1])
		}
	}
	return nil
}
