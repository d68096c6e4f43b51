// Command perch watches the coding agents on a machine, says which one needs you, and takes you to it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/store/tomlfile"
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

// withApp makes a command's body from a function that needs the wired program.
func withApp(body func(*app, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a, err := newApp(cmd)
		if err != nil {
			return err
		}
		defer a.close()
		return body(a, args)
	}
}

// takes checks for exactly the named arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("%s does not take the argument %q", cmd.Name(), args[len(names)])
		}
		return nil
	}
}

func completeAgent(cmd *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_ = withApp(func(a *app, _ []string) error {
		list, err := a.list()
		for _, row := range list.Visible().Agents {
			// Shells expand what is offered, and a name is an agent's text.
			word := string(row.ID)
			if strings.Trim(strings.ToLower(row.Name), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == "" {
				word = row.Name
			}
			choices = append(choices, cobra.CompletionWithDesc(word, string(row.State)))
		}
		return err
	})(cmd, args)
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// cannot puts what was tried in front of the reason, if there is one.
func cannot(verb string, target agent.Agent, reason error) error {
	if reason == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, target.Name, reason)
}

// printJSON writes one line, in which <, > and & stay readable.
func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// indented sets an agent's text apart, so that none of it passes for a line of perch's own.
func indented(block string) string {
	var out strings.Builder
	for line := range strings.Lines(block) {
		out.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
	}
	return out.String()
}

// describe is an agent in one line.
func describe(a agent.Agent) string {
	return strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", a.Name, a.State, a.Detail), ": ")
}

// textOrInput returns an argument or, for "-", standard input.
// It stops one byte past the limit, so endless input is refused too. Ctrl-C ends the wait for a terminal.
func textOrInput(ctx context.Context, argument string, in io.Reader, limit int64) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	var text []byte
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(in, limit+1))
		read <- err
	}()
	select {
	case err := <-read:
		return string(text), err
	case <-ctx.Done():
		return "", act.ErrInterrupted
	}
}

// groupCommand is a command that only holds others.
func groupCommand(name, short string, members ...*cobra.Command) *cobra.Command {
	var names []string
	for _, member := range members {
		names = append(names, member.Name())
	}
	group := &cobra.Command{
		Use: name, Short: short,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError{fmt.Errorf("%s has no command %q; %s", name, args[0], tomlfile.Suggest(args[0], names))}
			}
			return usageError{fmt.Errorf("%s needs one of %s", name, strings.Join(names, ", "))}
		},
	}
	group.AddCommand(members...)
	return group
}

// agentBody is what a command does with the agent, and the list that it was found in.
type agentBody func(*app, agent.Snapshot, agent.Agent) error

// agentCommand is a command that looks at or goes to one agent.
func agentCommand(name, short string, body agentBody) *cobra.Command {
	return resolvingCommand(name, short, act.Resolve, body)
}

// writeCommand is a command that types into or stops one agent, and so takes only a whole name or id.
func writeCommand(name, short string, body agentBody) *cobra.Command {
	return resolvingCommand(name, short, act.ResolveWhole, body)
}

func resolvingCommand(name, short string, resolve act.Resolver, body agentBody) *cobra.Command {
	return &cobra.Command{
		Use: name + " AGENT", Short: short, Args: takes("AGENT"), ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) error {
			list, target, err := a.resolve(args[0], resolve)
			if err != nil {
				return err
			}
			return body(a, list, target)
		}),
	}
}
