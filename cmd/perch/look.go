package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/remote"
)

func lookCommands() commandGroup {
	return commandGroup{"See what your agents are doing", []*cobra.Command{
		lsCommand(), watchCommand(), peekCommand(), readCommand(), diffCommand(), waitCommand(), logCommand(),
	}}
}

// listFormat is the flags that `ls` and `watch` share.
type listFormat struct{ json, all, local bool }

func (f *listFormat) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON, one snapshot a line")
	cmd.Flags().BoolVar(&f.local, "local", false, "leave out other machines, and connect to none")
	cmd.Flags().BoolVarP(&f.all, "all", "a", false, "add hidden rows, such as sessions under ten seconds old")
}

func (f *listFormat) print(out io.Writer, list agent.Snapshot, d display) error {
	if !f.all {
		d.hidden = len(list.Current()) - len(list.Visible().Current())
		list = list.Visible()
	}
	if f.json {
		if f.local {
			return printJSON(out, remote.Publish(list))
		}
		return printJSON(out, list)
	}
	page := renderTable(list, time.Now(), d)
	if d.width > 0 {
		for _, notice := range list.Notices(time.Now()) {
			page += ansi.Wrap(notice, d.width, "") + "\n"
		}
	}
	_, err := io.WriteString(out, page)
	return err
}

// sayNotices gives standard error what print leaves out of a table that a script may be reading.
func (f *listFormat) sayNotices(a *app, list agent.Snapshot) {
	if f.json || screenOf(a.out).width > 0 {
		return
	}
	// To do without the tray is nothing unusual for a script.
	list.NoTray = list.NoTray && screenOf(a.errOut).width > 0
	for _, notice := range list.Notices(time.Now()) {
		a.say(notice)
	}
}

func lsCommand() *cobra.Command {
	var format listFormat
	cmd := &cobra.Command{
		Use: "ls", Aliases: []string{"list"}, Short: "List the agents, the most urgent first", Args: takes(),
		Example: "  perch ls --all\n  perch ls --json | jq -r '.agents[] | select(.state == \"waiting\") | .name'",
		RunE: withApp(func(a *app, _ []string) error {
			list, err := a.feed(scope{once: true, local: format.local}).Now(a.ctx)
			if err != nil {
				return err
			}
			defer format.sayNotices(a, list)
			return format.print(a.out, list, screenOf(a.out))
		}),
	}
	format.bind(cmd)
	return cmd
}

func watchCommand() *cobra.Command {
	var format listFormat
	var heartbeat bool
	cmd := &cobra.Command{
		Use: "watch", Short: "Print the list now and at each change", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error { return runWatch(a, format, heartbeat) }),
	}
	format.bind(cmd)
	cmd.Flags().BoolVar(&heartbeat, "heartbeat", false, "also print an empty line every ten seconds, as a sign of life")
	return cmd
}

func runWatch(a *app, format listFormat, heartbeat bool) error {
	s := stream{snapshots: a.feed(scope{focus: true, local: format.local})(a.ctx)}
	if heartbeat {
		s.beats = time.Tick(remote.Heartbeat)
	}
	redraws := !format.json && screenOf(a.out).width > 0
	if redraws {
		s.ageing = time.Second
	}
	var printed []byte
	s.print = func(list agent.Snapshot) error {
		// A snapshot can differ from the last only in what is not printed.
		var published bytes.Buffer
		if err := (&listFormat{json: true, all: format.all, local: format.local}).print(&published, list, display{}); err != nil {
			return err
		}
		if !redraws && bytes.Equal(published.Bytes(), printed) {
			return nil
		}
		var page bytes.Buffer
		switch {
		case redraws:
			page.WriteString(ansi.CursorHomePosition + ansi.EraseScreenBelow)
		case !format.json && printed != nil:
			page.WriteString("\n")
		}
		printed = published.Bytes()
		if err := format.print(&page, list, screenOf(a.out)); err != nil {
			return err
		}
		if _, err := page.WriteTo(a.out); err != nil {
			return err
		}
		format.sayNotices(a, list)
		if heartbeat {
			time.Sleep(remote.Pace(len(printed)))
		}
		return nil
	}
	return a.keepPrinting(s)
}

// stream is output that follows the list.
type stream struct {
	snapshots <-chan agent.Snapshot
	print     func(agent.Snapshot) error
	// ageing, if set, is how long what was printed stays true without a change.
	ageing time.Duration
	// beats each print an empty line.
	beats <-chan time.Time
}

// keepPrinting runs until the command is interrupted or its output fails.
func (a *app) keepPrinting(s stream) error {
	var list agent.Snapshot
	var aged <-chan time.Time
	for {
		select {
		case <-a.ctx.Done():
			return nil
		case list = <-s.snapshots:
		case <-aged:
		case <-s.beats:
			if _, err := fmt.Fprintln(a.out); err != nil {
				return err
			}
			continue
		}
		if s.ageing > 0 {
			aged = time.After(s.ageing)
		}
		if err := s.print(list); err != nil {
			return err
		}
	}
}

func peekCommand() *cobra.Command {
	var plain, report bool
	cmd := agentCommand("peek", "Print an agent's screen", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		screen, err := a.actor.Peek(a.ctx, target)
		if err != nil {
			return cannot("peek at", target, err)
		}
		if report {
			_, err = fmt.Fprintf(a.out, "%s %s, %s in %s, perch %s\n%s",
				target.Harness, cmp.Or(target.Local.Version, "(version unknown)"), target.State, target.Place.Kind, version(), act.Mask(screen.Styled()))
			return err
		}
		render := screen.Styled
		if plain || os.Getenv("NO_COLOR") != "" {
			render = screen.Text
		}
		_, err = fmt.Fprint(a.out, render())
		return err
	})
	cmd.Flags().BoolVar(&plain, "plain", false, "leave out colours, as NO_COLOR does")
	cmd.Flags().BoolVar(&report, "report", false, "for a bug report: name the program's version, and put an x for each letter of your text")
	return cmd
}

func readCommand() *cobra.Command {
	var asJSON bool
	var count int
	cmd := agentCommand("read", "Print an agent's recent turns", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if count < 1 {
			return usageError{errors.New("--turns must be 1 or more")}
		}
		turns, err := a.actor.Read(a.ctx, target, count)
		if err != nil {
			return cannot("read", target, err)
		}
		if asJSON {
			return json.NewEncoder(a.out).Encode(struct {
				Turns []agent.Turn `json:"turns"`
			}{turns})
		}
		if len(turns) == 0 {
			a.say(target.Name + " has no turns yet.")
		}
		for _, turn := range turns {
			fmt.Fprint(a.out, turn.Role, ":\n", indented(turn.Text))
			for _, tool := range turn.Tools {
				fmt.Fprintf(a.out, "  [%s]\n", tool)
			}
		}
		return nil
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Example = "  perch read api --turns 2"
	cmd.Flags().IntVarP(&count, "turns", "n", 10, "how many; a message and its reply are two")
	return cmd
}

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
	snapshots := a.feed(scope{focus: true})(a.ctx)
	list, err := act.NextSnapshot(a.ctx, snapshots)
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
