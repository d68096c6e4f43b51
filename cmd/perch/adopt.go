package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/core/agent"
)

// hostPlace is perch's own multiplexer.
const hostPlace agent.PlaceKind = "host"

func adoptCommand() *cobra.Command {
	var yes bool
	cmd := writeCommand("adopt", "Stop a session, and resume it in perch's own multiplexer", func(a *app, list agent.Snapshot, target agent.Agent) error {
		starter := a.starter(os.Environ())
		adoption, err := starter.PlanAdoption(a.ctx, list, target, hostPlace)
		if err != nil {
			return cannot("adopt", target, err)
		}
		for _, term := range adoption.Terms() {
			a.say(term)
		}
		if !yes {
			if err := a.confirm("Adopt " + target.Name + "?"); err != nil {
				return err
			}
		}
		if _, err := starter.Adopt(a.ctx, adoption); err != nil {
			return cannot("adopt", target, err)
		}
		_, err = fmt.Fprintf(a.out, "Adopted %s; `perch attach %s` shows it here.\n", target.Name, target.ID)
		return err
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) confirm(question string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return agent.Refuse("there is no terminal to ask on, so nothing was changed; --yes agrees in advance")
	}
	fmt.Fprint(a.errOut, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-a.ctx.Done():
		return errInterrupted
	case word := <-answer:
		if word != "y" && word != "yes" {
			return errors.New("nothing was changed")
		}
		return nil
	}
}
