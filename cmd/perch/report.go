package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/store/tomlfile"
)

func reportCommand() *cobra.Command {
	states := []string{"working", "waiting", "done", "failed", "idle", "unknown"}
	needs := []string{"approval", "question", "plan", "dialog"}
	var need string
	cmd := &cobra.Command{
		Use: "report STATE [DETAIL]", Short: "Set the state of the agent that calls this from its hook or script", ValidArgs: states,
		Long: "Set the state of the agent that calls this from its hook or script.\nSTATE is one of " + strings.Join(states, ", ") + ". It prints nothing.",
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
			variables := partsByName(a, func(p harness.Program) string { return p.SessionVariable })
			return a.actor.Report(a.table, variables, list, os.Getpid(), r)
		}),
	}
	cmd.Flags().StringVar(&need, "need", "", "`WHAT` it waits for: "+strings.Join(needs, ", ")+" (default: approval)")
	return cmd
}
