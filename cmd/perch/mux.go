package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/core/host"
	"perch/core/host/client"
	"perch/core/host/script"
	"perch/core/host/wire"
	"perch/core/sys/socket"
)

func muxCommand() *cobra.Command {
	var socketPath string
	cmd := &cobra.Command{
		Use: "mux [COMMAND [ARGUMENT...]]", Short: "Use perch's own multiplexer, with tmux's commands",
		Long: `Run commands in the host, perch's own multiplexer. It takes the commands, flags
and targets of tmux 3.6, and has the same keys: C-b ? lists them, C-b d detaches.
With no command it starts a session. 'perch mux list-commands' lists the commands.`,
		Example: "  perch mux new-session -A -s work\n  perch mux split-window -h -t work \\; list-panes -t work",
		RunE:    withApp(func(a *app, args []string) error { return a.runMux(socketPath, args) }),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&socketPath, "socket", "S", "", "the host's socket, if not the usual `PATH`")
	_ = cmd.Flags().MarkHidden("socket")
	return cmd
}

func (a *app) runMux(socketPath string, args []string) (err error) {
	if err := client.Available(); err != nil {
		return err
	}
	address := client.AddressBeside(a.address)
	if socketPath != "" {
		address = socket.Address{Socket: socketPath, Landmark: socketPath}
	}
	commands, err := host.Understand(args)
	if err != nil {
		return usageError{err}
	}
	r := wire.Request{Args: args, Env: os.Environ()}
	r.Dir, _ = os.Getwd()
	if slices.ContainsFunc(commands, readsInput) {
		if r.Stdin, err = io.ReadAll(io.LimitReader(os.Stdin, wire.LongestInput+1)); err != nil {
			return err
		} else if len(r.Stdin) > wire.LongestInput {
			return fmt.Errorf("standard input is over the limit of %d MB", wire.LongestInput>>20)
		}
	}
	if self, err := a.table.Get(os.Getpid()); err == nil {
		r.TTY = self.TTY
	}
	conn, err := client.Dial(a.ctx, address)
	if errors.Is(err, client.ErrNotRunning) && (len(commands) == 0 || slices.ContainsFunc(commands, startsHost)) {
		conn, err = client.Start(a.ctx, address, a.runner, a.jumper.Self, a.launcher(os.Environ()).ServerEnv())
	}
	if err != nil {
		return err
	}
	return conn.Run(a.ctx, r, a.out, client.TerminalOn(os.Stdin, os.Stdout))
}

func readsInput(c script.Command) bool {
	return (c.Name == "load-buffer" || c.Name == "source-file") && slices.Contains(c.Args, "-")
}

func startsHost(c script.Command) bool {
	return slices.Contains(strings.Fields("new-session start-server list-commands list-keys show-messages"), c.Name)
}
