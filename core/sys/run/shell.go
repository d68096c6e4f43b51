package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// askingVariable is set for the shell, so that start-up files can skip slow work, and a perch that they run asks no further.
	askingVariable = "PERCH_READING_ENVIRONMENT"
	shellPatience  = 5 * time.Second
	shellMarker    = "--perch-environment--"
)

// LoginShell is the environment that the person's start-up files make, which a login item lacks.
// The zero value is ready. The shell runs once, when first needed.
type LoginShell struct {
	once    sync.Once
	environ []string
	err     error
}

// Environ returns NAME=value entries. If the shell cannot tell, they are perch's own, and the error says why.
func (l *LoginShell) Environ() ([]string, error) {
	l.once.Do(func() {
		if l.environ, l.err = askShell(); l.environ == nil {
			l.environ = os.Environ()
		}
	})
	return slices.Clone(l.environ), l.err
}

// path returns the shell's PATH. A nil LoginShell has none.
func (l *LoginShell) path() string {
	if l == nil {
		return ""
	}
	environ, _ := l.Environ()
	for _, entry := range environ {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			return path
		}
	}
	return ""
}

func askShell() ([]string, error) {
	if runtime.GOOS == "windows" || os.Getenv(askingVariable) != "" {
		return nil, nil
	}
	shell := os.Getenv("SHELL")
	if shell == "" {
		return nil, errors.New("SHELL is not set")
	}
	// Many start-up files do nothing in a shell that is not interactive. csh takes -l only by itself.
	flags := []string{"-i", "-l", "-c"}
	if strings.HasSuffix(shell, "csh") {
		flags = []string{"-i", "-c"}
	}
	ctx, cancel := context.WithTimeout(context.Background(), shellPatience)
	defer cancel()
	// The markers part the answer from whatever the start-up files print.
	cmd := exec.CommandContext(ctx, shell, append(flags, "echo "+shellMarker+"; /usr/bin/env -0; echo "+shellMarker)...)
	cmd.Env = append(os.Environ(), askingVariable+"=1")
	// An interactive shell would take perch's terminal, and an ssh-agent that it starts keeps the pipe open.
	detach(cmd)
	cmd.WaitDelay = 100 * time.Millisecond
	var output answer
	cmd.Stdout = &output
	_ = cmd.Run() // the markers say whether it answered
	parts := bytes.Split(output.kept, []byte(shellMarker+"\n"))
	if len(parts) < 3 || len(parts[1]) == 0 {
		return nil, fmt.Errorf("%s did not give its environment within %v", filepath.Base(shell), shellPatience)
	}
	return slices.DeleteFunc(strings.Split(string(parts[1]), "\x00"), func(entry string) bool {
		name, _, ok := strings.Cut(entry, "=")
		return !ok || slices.Contains([]string{askingVariable, "_", "SHLVL", "PWD", "OLDPWD"}, name)
	}), nil
}
