package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/core/agent"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

func diffCommand() *cobra.Command {
	var all bool
	cmd := agentCommand("diff", "Print an agent's own edits as a patch", func(a *app, _ agent.Snapshot, target agent.Agent) error {
		patch, notes, err := a.actor.Diff(a.ctx, target, all)
		if err != nil {
			return cannot("read the edits of", target, err)
		}
		switch {
		case patch == "" && all:
			a.say(target.Name + " has no edits to show.")
		case patch == "":
			a.say(target.Name + " has no edits to show since your last message; --all covers its whole session.")
		case term.IsTerminal(int(os.Stdout.Fd())):
			err = a.page(readablePatch(patch, os.Getenv("NO_COLOR") == ""))
		default:
			_, err = io.WriteString(a.out, patch)
		}
		for _, note := range notes {
			a.say(note)
		}
		return err
	})
	cmd.Example = "  perch diff api\n  perch diff api --all | git apply --reverse"
	cmd.Flags().BoolVar(&all, "all", false, "cover its whole session, not just the work since your last message")
	return cmd
}

// readablePatch is a patch for a terminal, on which none of its text can act.
func readablePatch(patch string, coloured bool) string {
	var out strings.Builder
	inHeader := false
	for line := range strings.Lines(patch) {
		// A break within a line would let the rest pass for a line of the patch's own.
		line = strings.ReplaceAll(strings.TrimSuffix(text.Block(line), "\n"), "\n", " ")
		inHeader = strings.HasPrefix(line, "diff ") || inHeader && !strings.HasPrefix(line, "@@")
		var style ansi.Style
		switch {
		case !coloured:
		case inHeader:
			style = style.Bold()
		case strings.HasPrefix(line, "@@"):
			style = style.ForegroundColor(ansi.Cyan)
		case strings.HasPrefix(line, "+"):
			style = style.ForegroundColor(ansi.Green)
		case strings.HasPrefix(line, "-"):
			style = style.ForegroundColor(ansi.Red)
		}
		out.WriteString(style.Styled(line) + "\n")
	}
	return out.String()
}

// page shows text through $PAGER, or else less, as git does. With neither, it prints it.
func (a *app) page(content string) error {
	pager := run.Command{Argv: []string{"less"}}
	if chosen, set := os.LookupEnv("PAGER"); set && strings.TrimSpace(chosen) == "" {
		pager.Argv = []string{"cat"}
	} else if set && runtime.GOOS == "windows" {
		pager.Argv = strings.Fields(chosen)
	} else if set {
		pager.Argv = []string{"sh", "-c", chosen}
	}
	if _, set := os.LookupEnv("LESS"); !set {
		pager.Env = []string{"LESS=FRX"}
	}
	// Ctrl-C is the pager's, which has the terminal to put right.
	cmd, err := a.runner.Prepare(context.WithoutCancel(a.ctx), pager)
	if err == nil {
		cmd.Stdin = strings.NewReader(content)
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		err = cmd.Run()
	}
	// A shell exits with 126 or 127 when it cannot run a program, and has said why.
	if exit, ran := errors.AsType[*exec.ExitError](err); err == nil || ran && exit.ExitCode() != 126 && exit.ExitCode() != 127 {
		return nil
	}
	_, err = fmt.Fprint(a.out, content)
	return err
}
