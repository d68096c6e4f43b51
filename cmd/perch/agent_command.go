package main

import (
	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
)

// resolver says which agent AGENT means.
type resolver func(list agent.Snapshot, query string) (agent.Agent, error)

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

func resolvingCommand(name, short string, resolve resolver, body agentBody) *cobra.Command {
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

func (a *app) resolve(query string, resolve resolver) (agent.Snapshot, agent.Agent, error) {
	list, err := a.listFor(query)
	if err != nil {
		return list, agent.Agent{}, err
	}
	target, err := resolve(list, query)
	return list, target, err
}
