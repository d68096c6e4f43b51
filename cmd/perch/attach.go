package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/core/agent"
	"perch/core/remote"
	"perch/launchers"
)

func attachCommand() *cobra.Command {
	var door string
	cmd := agentCommand("attach", "Show an agent in this terminal", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		if !term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("attach needs a terminal; `perch open` finds or opens one")
		}
		command, err := a.actor.Attach(a.ctx, target)
		if err != nil {
			return cannot("attach to", target, err)
		}
		if door != "" {
			command.Env = append(command.Env, launchers.DoorVariable+"="+door)
		}
		a.close()
		fmt.Fprint(a.out, ansi.SetWindowTitle(target.Label()))
		return a.runner.Become(command)
	})
	cmd.Flags().StringVar(&door, remote.DoorFlag, "", "the `TOKEN` by which another machine knows this terminal")
	_ = cmd.Flags().MarkHidden(remote.DoorFlag)
	return cmd
}
