package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/remote"
	"perch/core/store/state"
	"perch/core/store/tomlfile"
	"perch/tray/bar"
)

func connectCommands() commandGroup {
	return commandGroup{"Connect other programs", []*cobra.Command{
		mcpCommand(), barCommand(), reportCommand(), statusLineCommand(), relayCommand(),
	}}
}

func barCommand() *cobra.Command {
	var names []string
	for _, f := range bar.Formats() {
		names = append(names, f.Name)
	}
	var name string
	var once, mark bool
	cmd := &cobra.Command{
		Use: "bar --format " + strings.Join(names, "|"), Short: "Print the list's summary for a status bar", Args: takes(),
		Long:    "For Waybar, Polybar and i3blocks it keeps running and prints a line at each change.\nFor the others it prints once.",
		Example: "  perch bar --format waybar",
		RunE: withApp(func(a *app, _ []string) error {
			i := slices.Index(names, strings.ToLower(name))
			if i < 0 {
				return usageError{fmt.Errorf("bar needs --format with one of %s", strings.Join(names, ", "))}
			}
			format := bar.Formats()[i]
			if mark && format.Name != "tmux" {
				return usageError{errors.New("--mark goes with --format tmux only")}
			}
			if format.Streams && !once {
				return streamBar(a, format)
			}
			list, err := a.list()
			if err == nil {
				_, err = io.WriteString(a.out, format.Render(list, time.Now(), a.self))
			}
			if err == nil && mark {
				err = a.markWindows(list)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&name, "format", "", "the bar: "+strings.Join(names, ", "))
	cmd.Flags().BoolVar(&once, "once", false, "print once and exit, whatever the format")
	cmd.Flags().BoolVar(&mark, "mark", false, "also set tmux's option @perch_needs, by which your format can mark windows")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func streamBar(a *app, format bar.Format) error {
	var printed string
	return a.keepPrinting(stream{snapshots: a.feed(scope{focus: true})(a.ctx), ageing: time.Minute, print: func(list agent.Snapshot) (err error) {
		if line := format.Render(list, time.Now(), a.self); line != printed {
			printed = line
			_, err = io.WriteString(a.out, line)
		}
		return err
	}})
}

func reportCommand() *cobra.Command {
	states := []string{"working", "waiting", "done", "failed", "idle", "unknown"}
	needs := []string{"approval", "question", "plan", "dialog"}
	var need string
	cmd := &cobra.Command{
		Use: "report STATE [DETAIL]", Short: "Set the state of the agent that calls this from its hook or script", ValidArgs: states,
		Long:    "Set the state of the agent that calls this from its hook or script.\nSTATE is one of " + strings.Join(states, ", ") + ". It prints nothing.",
		Example: "  perch report waiting --need question 'Which branch?'\n  perch report done",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return usageError{errors.New("report needs a STATE: one of " + strings.Join(states, ", "))}
			case !slices.Contains(states, strings.ToLower(args[0])):
				return usageError{fmt.Errorf("there is no state %q to report; %s", args[0], tomlfile.Suggest(args[0], states))}
			case need != "" && !slices.Contains(needs, need):
				return usageError{fmt.Errorf("there is no need %q; %s", need, tomlfile.Suggest(need, needs))}
			case need != "" && !strings.EqualFold(args[0], string(agent.Waiting)):
				return usageError{errors.New("--need goes with the state waiting only")}
			}
			return nil
		},
		RunE: withApp(func(a *app, args []string) error {
			r := state.SelfReport{State: agent.State(strings.ToLower(args[0])), Detail: strings.Join(args[1:], " ")}
			if r.State == agent.Waiting {
				r.Need = cmp.Or(agent.Need(need), agent.NeedApproval)
			}
			list, err := a.localList()
			if err != nil {
				return err
			}
			err = a.actor.Report(list, r)
			if err != nil {
				// Few programs show what a hook prints.
				slog.Warn("report failed", "error", err)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&need, "need", "", "`WHAT` it waits for: "+strings.Join(needs, ", ")+" (default: approval)")
	return cmd
}

func relayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: remote.RelayCommand, Hidden: true, Args: takes()}
	cmd.RunE = withApp(func(a *app, _ []string) error {
		var request remote.Request
		if err := json.NewDecoder(io.LimitReader(cmd.InOrStdin(), remote.LongestRequest)).Decode(&request); err != nil {
			return fmt.Errorf("no request came on standard input; a remote's command must pass it on, as `docker exec -i` does (%w)", err)
		}
		list, err := a.localList()
		if err != nil {
			return err
		}
		a.environ = a.loginEnviron
		return json.NewEncoder(a.out).Encode(a.actor.Relay(a.ctx, list, request))
	})
	return cmd
}
