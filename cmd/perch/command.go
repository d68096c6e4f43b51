package main

// This file is what the commands share: their arguments, how they find an agent, and how they print.

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/store/tomlfile"
)

// withApp makes a command's body from a function that needs the wired program.
func withApp(body func(*app, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a, err := newApp(cmd)
		if err != nil {
			return err
		}
		defer a.close()
		if client, err := cmd.Flags().GetInt(clientFlag); err == nil {
			return a.onKey(client, func() error { return body(a, args) })
		}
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
		choices = completions(list)
		return err
	})(cmd, args)
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// completions offers each agent by its name and its folder, where any command would take those for it, and otherwise by its id.
// Shells expand what is offered, so an agent's text is offered only if it is a plain word.
func completions(list agent.Snapshot) (choices []cobra.Completion) {
	for _, row := range list.Visible().Agents {
		means := func(word string) bool {
			if agent.CheckName(strings.TrimSuffix(word, "@"+row.Machine)) != nil {
				return false
			}
			found, err := act.ResolveWhole(list, word)
			return err == nil && found.ID == row.ID
		}
		names := []string{row.Name, row.Name + "@" + row.Machine}
		words := []string{string(row.ID)}
		if i := slices.IndexFunc(names, means); i >= 0 {
			words[0] = names[i]
		}
		if !row.NameSaysFolder() && means(row.Folder()) {
			words = append(words, row.Folder())
		}
		for _, word := range words {
			choices = append(choices, cobra.CompletionWithDesc(word, string(row.State)))
		}
	}
	return choices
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
	return strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", a.Name, a.State, a.Status(time.Now())), ": ")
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
