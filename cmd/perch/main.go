// Command perch watches the coding agents on a machine, says which one needs you, and takes you to it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/sys/text"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitRefused = 3
)

// usageError is a command line that makes no sense.
type usageError struct{ error }

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	// Until a command opens the log, nothing that is logged may reach the terminal.
	slog.SetDefault(slog.New(slog.DiscardHandler))

	root := rootCommand()
	// Cobra's own errors, about commands, flags and arguments, all come before this hook.
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.Lines("perch: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(os.Stderr, strings.TrimRight(text.Inert(line), " "))
	}
	if _, misused := errors.AsType[usageError](err); misused || !parsed {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	if agent.Refused(err) {
		return exitRefused
	}
	return exitFailure
}
