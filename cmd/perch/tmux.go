package main

// This file is perch as tmux runs it: for a key, or for the status line.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

const clientFlag = "client"

// keyPress is the key of tmux's that runs this command. It is zero if none does.
type keyPress struct {
	// messages gathers what goes to the message line.
	messages *bytes.Buffer
	// otherClients holds the pids of the clients in which it was not pressed.
	otherClients []int
}

// forKeys marks a command that withApp runs through onKey.
func forKeys(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Int(clientFlag, 0, "for a key of tmux's: the `PID` of the client that pressed it (default: the one used last)")
	return cmd
}

// muxCommand returns the command of tmux's that perch is part of, or nil.
func (a *app) muxCommand() mux.Command {
	self, err := a.table.Get(os.Getpid())
	if err != nil {
		return nil
	}
	_, command := a.muxes.CommandOf(self)
	return command
}

// onKey runs a jump for the client that pressed the key. tmux would show any output, and any exit code but 0,
// over the pane that the jump went to, so remarks and errors go to the message line. What a script reads stays as it is.
func (a *app) onKey(client int, jump func() error) error {
	command := a.muxCommand()
	if command == nil && client != 0 {
		return usageError{errors.New("--client is for a command that tmux runs, as with run-shell")}
	}
	if command == nil {
		return jump()
	}
	last, clients, err := command.Clients(a.ctx)
	if err != nil {
		slog.Warn("cannot tell which client pressed the key", "error", run.WithoutOutput(err))
	}
	client = cmp.Or(client, last)
	if client == 0 {
		return jump()
	}
	a.jumper.Caller = client
	a.key.otherClients = slices.DeleteFunc(clients, func(pid int) bool { return pid == client })
	alone := command.Alone()
	if !alone && !shownByTmux(os.Stdout) {
		return jump()
	}

	a.key.messages = new(bytes.Buffer)
	a.out = unlessShownByTmux(os.Stdout)
	a.errOut = io.MultiWriter(unlessShownByTmux(os.Stderr), a.key.messages)
	failure := jump()
	if failure != nil {
		a.say("perch: " + failure.Error())
	}
	if message := text.Mask(text.Line(a.key.messages.String())); message != "" {
		if err := command.Tell(a.ctx, client, message); err != nil {
			fmt.Println(message) // better over a pane than nowhere
		}
	}
	if failure == nil || alone {
		return nil
	}
	return exitStatus(exitCodeOf(failure))
}

// conclude prints output that the person must see, since nothing else shows that the key did anything.
func (a *app) conclude(outcome string) {
	fmt.Fprintln(a.out, outcome)
	if a.key.messages != nil {
		fmt.Fprintln(a.key.messages, outcome)
	}
}

// shownByTmux goes by the one socket that tmux gives a command for both its input and its output.
func shownByTmux(stream *os.File) bool {
	in, inErr := os.Stdin.Stat()
	out, outErr := stream.Stat()
	return inErr == nil && outErr == nil && out.Mode()&os.ModeSocket != 0 && os.SameFile(in, out)
}

func unlessShownByTmux(stream *os.File) io.Writer {
	if shownByTmux(stream) {
		return io.Discard
	}
	return stream
}

// markWindows tells the tmux that runs perch which panes hold something left to deal with.
func (a *app) markWindows(list agent.Snapshot) error {
	command := a.muxCommand()
	if command == nil {
		return usageError{errors.New("--mark is for tmux's status line, as in #(perch bar --format tmux --mark)")}
	}
	var firsts []int
	for _, row := range list.Here().Outstanding() {
		subject, err := mux.SubjectOf(a.table, row)
		if err != nil {
			continue // it has ended
		}
		for _, p := range append(subject.Wrappers, subject.Process) {
			firsts = append(firsts, p.Session)
		}
	}
	return command.Mark(a.ctx, firsts)
}
