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
	"perch/core/remote"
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
	if remote.IsAskpass(os.Args[1:]) {
		remote.Askpass(os.Args[1], os.Stderr)
		return exitFailure
	}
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
	if status, passedOn := errors.AsType[exitStatus](err); passedOn {
		return int(status)
	}
	for line := range strings.Lines("perch: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(os.Stderr, strings.TrimRight(text.Inert(line), " "))
	}
	if _, misused := errors.AsType[usageError](err); misused || !parsed {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitCodeOf(err)
}

func exitCodeOf(err error) int {
	if agent.Refused(err) {
		return exitRefused
	}
	return exitFailure
}

// commandGroup is one heading of `perch --help`. Each has a file of its own.
type commandGroup struct {
	title    string
	commands []*cobra.Command
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "perch",
		Short: "See which coding agent needs you, and go to it",
		Long: `perch finds the coding agents on this machine, shows their states in the system
tray, notifies you when one waits, and takes you to its terminal.

With no command it starts the tray. Every command works with or without it.
AGENT is an id or a name from 'perch ls', or the start of one; a command that
types or stops takes the whole of it.`,
		Example: `  perch                                 start the tray
  perch ls                              who needs me?
  perch next                            go to that agent
  perch new ~/api 'Fix the login test'  start an agent
  perch send api 'Run the tests again'  give it a message
  perch wait api --for done,waiting     wait for the outcome
  perch doctor                          why does something not work?`,
		Version:       version(),
		RunE:          withApp(runTray),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("perch {{.Version}}\n")
	root.PersistentFlags().Bool("debug", false, "also log the reasons for each state, as "+debugVariable+"=1 does")
	// The commands are listed in the order in which a newcomer needs them.
	cobra.EnableCommandSorting = false
	for _, group := range []commandGroup{lookCommands(), jumpCommands(), steerCommands(), tidyCommands(), launchCommands(), connectCommands(), setupCommands()} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID(setupTitle)
	root.SetCompletionCommandGroupID(setupTitle)
	return root
}
