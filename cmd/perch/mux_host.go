package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/host"
	"perch/core/host/client"
	"perch/core/sys/run"
	"perch/core/sys/socket"
)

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
				Address: socket.Address{Socket: args[0], Landmark: args[0]}, Table: a.table, Version: version(),
				Home: a.home, Settings: filepath.Join(filepath.Dir(a.settings.Path), "mplex.toml"),
				Environ: os.Environ(), MuxVariables: a.muxes.Variables().OfPanes(), Watch: a.watchApart,
			})
		}),
	}
}

// watchApart follows the list through a `perch watch`, so that no fault in watching can take the host's panes with it.
func (a *app) watchApart(ctx context.Context, each func(agent.Snapshot)) {
	cmd, err := a.runner.Prepare(ctx, run.Command{Argv: []string{a.jumper.Self, "watch", "--json", "--local"}})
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
