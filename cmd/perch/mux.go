package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/control"
	"perch/core/host"
	"perch/core/host/client"
	"perch/core/host/script"
	"perch/core/host/wire"
	"perch/core/run"
)

func muxCommand() *cobra.Command {
	var socket string
	cmd := &cobra.Command{
		Use: "mux [COMMAND [ARGUMENT...]]", Short: "Use perch's own multiplexer, with tmux's commands",
		Long: `Run commands in the host, perch's own multiplexer. It takes the commands, flags
and targets of tmux 3.6, and has the same keys: C-b ? lists them, C-b d detaches.
With no command it starts a session. 'perch mux list-commands' lists the commands.`,
		Example: "  perch mux new-session -A -s work\n  perch mux split-window -h -t work \\; list-panes -t work",
		RunE:    withApp(func(a *app, args []string) error { return a.runMux(socket, args) }),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&socket, "socket", "S", "", "the host's socket, if not the usual `PATH`")
	_ = cmd.Flags().MarkHidden("socket")
	return cmd
}

func (a *app) runMux(socket string, args []string) (err error) {
	if err := client.Available(); err != nil {
		return err
	}
	address := client.AddressBeside(a.address)
	if socket != "" {
		address = control.Address{Socket: socket, Landmark: socket}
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
		conn, err = client.Start(a.ctx, address, a.runner, a.opener.Self, a.launcher(os.Environ()).ServerEnv())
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

func hostCommand() *cobra.Command {
	return &cobra.Command{
		Use: client.ServerCommand + " SOCKET", Hidden: true, Args: takes("SOCKET"),
		RunE: withApp(func(a *app, args []string) error {
			if err := client.Available(); err != nil {
				return err
			}
			// One lock guards the host, so a second thread would only be woken to wait for it, at every key.
			runtime.GOMAXPROCS(1)
			// Under a name of its own, `pkill perch` meant for the tray ends no pane. Only Linux allows it.
			_ = os.WriteFile("/proc/self/comm", []byte(client.ServerCommand), 0)
			return host.Serve(a.ctx, host.Config{
				Address: control.Address{Socket: args[0], Landmark: args[0]}, Table: a.table, Version: version(),
				Home: a.home, Settings: filepath.Join(filepath.Dir(a.settings.Path), "mplex.toml"),
				Environ: os.Environ(), MuxVariables: a.muxes.Variables(), Watch: a.watchApart,
			})
		}),
	}
}

// watchApart follows the list through a `perch watch`, so that no fault in watching can take the host's panes with it.
func (a *app) watchApart(ctx context.Context, each func(agent.Snapshot)) {
	cmd, err := a.runner.Prepare(ctx, run.Command{Argv: []string{a.opener.Self, "watch", "--json", "--local"}})
	if err != nil {
		return
	}
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	for in := json.NewDecoder(out); ; {
		var s agent.Snapshot
		if in.Decode(&s) != nil {
			break
		}
		each(s)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
