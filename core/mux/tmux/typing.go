package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"perch/core/mux"
)

// Look implements mux.Typist. One call gives the cursor and the rows, so they are of the same moment.
func (p *pane) Look(ctx context.Context) (mux.Screen, error) {
	out, err := p.server.run(ctx,
		"display-message", "-p", "-t", p.home.pane, "#{pid} #{pane_pid} #{pane_input_off} #{cursor_x} #{cursor_y}", ";",
		"list-commands", "-F", "#{command_list_usage}", "paste-buffer", ";",
		"capture-pane", "-p", "-e", "-t", p.home.pane)
	if !p.alive() {
		return mux.Screen{}, mux.Closed(p.Place())
	} else if err != nil {
		return mux.Screen{}, err
	}
	facts, capture, _ := strings.Cut(out, "\n")
	usage, capture, _ := strings.Cut(capture, "\n")
	flags, _, _ := strings.Cut(usage, "]")
	p.escapesPastes.Store(strings.Contains(flags, "S"))
	var server, first, inputOff int
	var cursor mux.Cursor
	if _, err := fmt.Sscan(facts, &server, &first, &inputOff, &cursor.Column, &cursor.Row); err != nil || server != p.server.process.PID || first != p.home.pid {
		return mux.Screen{}, mux.Closed(p.Place())
	}
	if inputOff != 0 {
		return mux.Screen{}, errors.New("tmux has input turned off for its pane; `tmux select-pane -e` turns it on")
	}
	return mux.Screen{Capture: strings.TrimSuffix(capture, "\n"), Cursor: &cursor}, nil
}

// Type implements mux.Typist. It pastes a buffer, because send-keys reaches every synchronised pane and is swallowed by copy mode.
func (p *pane) Type(ctx context.Context, input string) error {
	buffer := "perch-" + rand.Text()
	command := p.server.command("load-buffer", "-b", buffer, "-", ";", "paste-buffer", "-d", "-r", "-b", buffer, "-t", p.home.pane)
	if p.escapesPastes.Load() {
		command.Argv = append(command.Argv, "-S")
	}
	command.Stdin = []byte(input)
	_, err := p.server.runner.Output(ctx, command)
	if err != nil {
		// The person's next paste must not be this text.
		_, _ = p.server.run(context.WithoutCancel(ctx), "delete-buffer", "-b", buffer)
	}
	return err
}
