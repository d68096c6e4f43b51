package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
)

func openCommand() *cobra.Command {
	return withLinks(agentCommand("open", "Go to an agent, as a click does", openAgent))
}

func openAgent(a *app, list agent.Snapshot, target agent.Agent) error {
	note, err := a.click(list, target, os.Environ)
	a.say(note)
	return cannot("open", target, err)
}

// cannot puts what was tried in front of the reason, if there is one.
func cannot(verb string, target agent.Agent, reason error) error {
	if reason == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, target.Name, reason)
}

// click goes to an agent, and first resumes an owned one that has ended.
func (a *app) click(list agent.Snapshot, target agent.Agent, environ func() []string) (note string, err error) {
	if act.Resumable(target) {
		if list, target, err = a.starter(environ()).Resume(a.ctx, list, target, ""); err != nil {
			return "", err
		}
	}
	return a.actor.Open(a.ctx, list, target)
}
