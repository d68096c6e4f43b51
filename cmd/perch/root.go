package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "perch",
		Short: "See which coding agent needs you, and go to it",
		Long: `perch finds the coding agents on this machine, shows their states in the system
tray, notifies you when one waits, and takes you to its terminal.

With no command it starts the tray. Every command works with or without it.
AGENT is an id or a name from 'perch ls', or the start of one; a command that
types or stops takes the whole of it.`,
		Version:       version(),
		RunE:          withApp(runTray),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("perch {{.Version}}\n")
	root.PersistentFlags().Bool("debug", false, "also log the reasons for each state, as "+debugVariable+"=1 does")
	root.AddCommand(
		lsCommand(),
		watchCommand(),
		uiCommand(),
		openCommand(),
		nextCommand(),
		backCommand(),
		attachCommand(),
		peekCommand(),
		readCommand(),
		waitCommand(),
		promptCommand(),
		answerCommand(),
		sendCommand(),
		interruptCommand(),
		stopCommand(),
		dismissCommand(),
		muteCommand(),
		unmuteCommand(),
		reportCommand(),
		configCommand(),
		newCommand(),
		paneCommand(),
		muxCommand(),
		hostCommand(),
		layoutCommand(),
		adoptCommand(),
		resumeCommand(),
		forgetCommand(),
		loginCommand(),
		doctorCommand(),
		mcpCommand(),
		barCommand(),
		relayCommand(),
		daemonCommand(),
		quitCommand(),
		versionCommand(),
	)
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
