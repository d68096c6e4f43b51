package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/act/start"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/run"
)

func newCommand() *cobra.Command {
	var r start.Request
	var asJSON bool
	cmd := &cobra.Command{
		Use: "new DIR [PROMPT]", Short: "Start an agent in a folder, and print its id",
		Long: `Start an agent in a folder, in a window of its own that takes nobody's focus, and
print its id. PROMPT is its first instruction; - reads that from standard input.`,
		Example: "  perch new --name api ~/api 'Fix the flaky login test'\n  perch open \"$(perch new .)\"",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return errors.New("new takes DIR and one PROMPT; put the prompt in quotes")
			}
			return takes("DIR")(cmd, args[:min(len(args), 1)])
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	cmd.RunE = withApp(func(a *app, args []string) error {
		if r.Dir = args[0]; len(args) > 1 {
			r.Prompt = args[1]
		}
		if r.Prompt == "-" {
			piped, err := readText(a.ctx, cmd.InOrStdin(), start.MaxPrompt)
			if err != nil {
				return err
			}
			r.Prompt = piped
		}
		row, note, err := a.starter(os.Environ()).New(a.ctx, r)
		if _, invalid := errors.AsType[start.Invalid](err); invalid {
			return usageError{err}
		} else if err != nil {
			return fmt.Errorf("cannot launch: %w", err)
		}
		defer a.say(note)
		if asJSON {
			return printJSON(a.out, row)
		}
		_, err = fmt.Fprintln(a.out, row.ID)
		return err
	})
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; put -- before a prompt that starts with a dash", err)
	})
	flags := cmd.Flags()
	flags.StringVar((*string)(&r.Place), "in", "", "the `PLACE`: "+placeChoices(string(agent.PlaceBackground))+" (default: tmux if it is installed, else host)")
	flags.StringVar(&r.Name, "name", "", "the `NAME` to know it by")
	flags.StringVar(&r.Harness, "agent", "", "the agent `PROGRAM` (default: claude)")
	flags.StringArrayVar(&r.Env, "env", nil, "set `NAME=VALUE`, or pass on NAME; can be repeated")
	flags.BoolVar(&r.CleanEnv, "clean-env", false, "pass on only HOME, PATH, the locale and the like, and --env")
	flags.BoolVar(&r.Confirm, "confirm", false, "accept the folder-trust dialog, if it shows")
	flags.BoolVar(&asJSON, "json", false, "print its row as JSON")
	return cmd
}

func paneCommand() *cobra.Command {
	return &cobra.Command{
		Use: start.PaneCommand + " SOCKET", Hidden: true, Args: takes("SOCKET"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if stateDir, err := files.StateDir(); err == nil {
				openLog(cmd, stateDir)
			}
			return start.Become(args[0], run.System{}.Become)
		},
	}
}

// launcher starts programs from an environment: this process's own, or for the tray the login shell's.
func (a *app) launcher(environ []string) start.Launcher {
	return start.Launcher{
		Starters: partsOf(a, func(p harness.Program) harness.Starter { return p.Starter }),
		Openers:  openersIn(a.muxes), MuxVariables: a.muxes.Variables(),
		Table: a.table, Runner: a.runner, State: a.actor.State, Self: a.jumper.Self, Home: a.home, Environ: environ,
	}
}

func (a *app) starter(environ []string) act.Starter {
	return act.Starter{Launcher: a.launcher(environ), Steerer: a.steerer(), Feed: a.localFeed}
}

// newAgent also opens the agent, since it has no instruction yet.
func (d *desk) newAgent(dir string) {
	starter := d.starter(d.loginEnviron())
	starter.Steerer.Caller = 0
	row, note, err := starter.New(d.ctx, start.Request{Dir: dir})
	switch {
	case err != nil:
		d.report("Cannot start an agent", err)
	case note != "":
		d.notifier.Tell(row.Label(), note)
	default:
		d.open(row.ID)
	}
}
