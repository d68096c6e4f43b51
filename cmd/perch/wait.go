package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
)

func waitCommand() *cobra.Command {
	var wanted []string
	var timeout string
	cmd := &cobra.Command{
		Use: "wait AGENT --for STATE[,STATE]", Short: "Wait until an agent is in a state",
		Example: "  perch wait api --for done,waiting,failed --timeout 10m",
		Args:    takes("AGENT"), ValidArgsFunction: completeAgent,
		RunE: withApp(func(a *app, args []string) error {
			states, stateErr := parseStates(wanted)
			limit, limitErr := parseTimeout(timeout)
			if err := errors.Join(stateErr, limitErr); err != nil {
				return usageError{err}
			}
			return runWait(a, args[0], states, limit)
		}),
	}
	cmd.Flags().StringSliceVar(&wanted, "for", nil, "the states to wait for: "+joinStates(agent.States(), ", "))
	cmd.Flags().StringVar(&timeout, "timeout", "", "give up after this long, such as 90s or 10m")
	return cmd
}

func runWait(a *app, query string, states []agent.State, limit time.Duration) error {
	snapshots := a.follow(a.ctx, a.watchConfig())
	list, err := first(a.ctx, snapshots)
	if err != nil {
		return err
	}
	target, err := act.Resolve(list, query)
	if err != nil {
		return err
	}
	ctx := a.ctx
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	target, err = act.Await(ctx, snapshots, target, states)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("timed out after %s: %s is %s, not %s", limit, target.Name, target.State, joinStates(states, " or "))
	}
	if err == nil {
		fmt.Fprintln(a.out, describe(target))
	}
	return err
}

func parseStates(words []string) ([]agent.State, error) {
	if len(words) == 0 {
		return nil, fmt.Errorf("wait needs --for and one or more states: %s", joinStates(agent.States(), ", "))
	}
	var states []agent.State
	for _, word := range words {
		state := agent.State(strings.ToLower(strings.TrimSpace(word)))
		if !slices.Contains(agent.States(), state) {
			return nil, fmt.Errorf("%q is not a state; the states are %s", word, joinStates(agent.States(), ", "))
		}
		states = append(states, state)
	}
	return states, nil
}

// parseTimeout takes a bare number as seconds, as timeout(1) does.
func parseTimeout(value string) (time.Duration, error) {
	if value == "" {
		return 0, nil
	}
	spelled := value
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		spelled += "s"
	}
	limit, err := time.ParseDuration(spelled)
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("--timeout %q is not a length of time; write it like 90s or 10m", value)
	}
	return limit, nil
}

func joinStates(states []agent.State, separator string) string {
	words := make([]string, len(states))
	for i, state := range states {
		words[i] = string(state)
	}
	return strings.Join(words, separator)
}

// describe is an agent in one line.
func describe(a agent.Agent) string {
	return strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", a.Name, a.State, a.Detail), ": ")
}
