package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/core/sys/files"
)

const (
	// statusInputLimit bounds what perch reads itself. A wrapped command gets the rest too.
	statusInputLimit = 1 << 20
	// notePatience is how long a status line waits for a slow disk. Figures that are lost come again only with the next reply.
	notePatience = 2 * time.Second
)

// exitStatus is that of another program, which has said all that there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// statusLineCommand makes no app: it runs after every reply, and must not depend on the settings or on a running perch.
func statusLineCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "statusline [-- COMMAND]", RunE: runStatusLine}
	cmd.Short, cmd.Long, cmd.Example = statusLine("").Help()
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runStatusLine(cmd *cobra.Command, words []string) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return usageError{errors.New("statusline is for an agent program to run, and reads its JSON from standard input")}
	}
	// Whatever could be read is passed on.
	input, _ := textOrInput(cmd.Context(), "-", os.Stdin, statusInputLimit)
	ctx, cancel := context.WithTimeout(context.Background(), notePatience)
	defer cancel()
	go func() {
		defer cancel()
		noteStatus(ctx, cmd, []byte(input))
	}()
	defer func() { <-ctx.Done() }()

	if len(words) > 0 {
		return runWrapped(cmd.Context(), words, io.MultiReader(bytes.NewBufferString(input), os.Stdin))
	}
	line, err := statusLine("").Words([]byte(input), time.Now())
	if err != nil {
		line = "perch: " + err.Error()
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
	return err
}

// noteStatus tells only the log of a failure, since the line itself is the person's.
func noteStatus(ctx context.Context, cmd *cobra.Command, input []byte) {
	stateDir, err := files.StateDir()
	if err != nil {
		return
	}
	if err := statusLine(stateDir).Note(ctx, input); err != nil {
		openLog(cmd, stateDir)
		slog.Warn("cannot note a status line's figures", "error", err)
	}
}

// runWrapped runs the person's own status line.
func runWrapped(ctx context.Context, words []string, input io.Reader) error {
	argv := asShellWould(words)
	child := exec.CommandContext(ctx, argv[0], argv[1:]...)
	child.Stdin = input
	child.Stdout = os.Stdout
	child.Stderr = os.Stderr
	// Claude Code ends a line that a newer one has overtaken.
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	// A process that it leaves behind may hold its input open.
	child.WaitDelay = 200 * time.Millisecond
	err := child.Run()
	if child.ProcessState == nil {
		return err
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitStatus(128 + int(status.Signal()))
	}
	return exitStatus(child.ProcessState.ExitCode())
}

// asShellWould returns the arguments that run a command as Claude Code did, which is through a shell.
func asShellWould(words []string) []string {
	info, err := os.Stat(words[0])
	isLine := len(words) == 1 && (err != nil || info.IsDir())
	shell := "/bin/sh"
	if runtime.GOOS == "windows" {
		// Claude Code uses Git's shell where there is one.
		shell, err = exec.LookPath("sh")
		if err != nil && isLine {
			return []string{"powershell", "-NoProfile", "-Command", words[0]}
		} else if err != nil {
			return words
		}
	}
	if isLine {
		return []string{shell, "-c", words[0]}
	}
	if regexp.MustCompile(`^\w+=`).MatchString(words[0]) {
		words = append([]string{"env"}, words...)
	}
	return append([]string{shell, "-c", `"$@"`, "sh"}, words...)
}
