package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/api/mcp"
	"perch/core/store/config"
	"perch/core/watch"
)

func mcpCommand() *cobra.Command {
	var address string
	var readOnly, onlyURL bool
	cmd := &cobra.Command{
		Use: "mcp [--http [ADDR]]", Short: "Serve perch's tools to a voice assistant or another agent",
		Long:    "Serve perch's tools over the Model Context Protocol, on standard input and output\nor, with --http, on loopback.",
		Example: "  claude mcp add perch -- perch mcp\n  perch mcp --http --read-only",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && address == config.DefaultMCPAddress {
				address, args = args[0], args[1:]
			}
			return takes()(cmd, args)
		},
	}
	cmd.RunE = withApp(func(a *app, _ []string) error {
		service := a.mcpService(os.Environ)
		if readOnly {
			service.ReadOnly = func() bool { return true }
		}
		if !onlyURL && !cmd.Flags().Changed("http") {
			return service.ServeStdio(a.ctx)
		}
		if set := a.settings.Current().MCP.HTTP; onlyURL && address == "" && set.IsValid() {
			address = set.String()
		}
		at, err := config.LoopbackAddress(cmp.Or(address, config.DefaultMCPAddress))
		if err != nil {
			return usageError{fmt.Errorf("--http %w", err)}
		}
		if onlyURL {
			token, err := mcp.Token(a.actor.State.Dir)
			if err == nil {
				fmt.Fprintln(a.out, mcp.URL(at.String(), token))
			}
			return err
		}
		return a.serveMCP(a.ctx, service, at, func(url string) { fmt.Fprintln(a.out, url) })
	})
	flags := cmd.Flags()
	flags.StringVar(&address, "http", "", "serve HTTP on a loopback `ADDR`, and print the URL with its token")
	flags.Lookup("http").NoOptDefVal = config.DefaultMCPAddress
	flags.BoolVar(&readOnly, "read-only", false, "leave out the tools that type, launch or open")
	flags.BoolVar(&onlyURL, "url", false, "only print the URL, as for the server that the tray runs")
	return cmd
}

func (a *app) mcpService(environ func() []string) mcp.Service {
	return mcp.Service{
		Version: version(), Feed: a.feed, Actor: a.actor, Peeker: a.peeker(), Steerer: a.steerer(),
		Starter: func() act.Starter { return a.starter(environ()) }, ReadOnly: a.mcpIsReadOnly,
	}
}

// mcpIsReadOnly reads the settings afresh, since a server can outlive many saves and may have nothing that watches them.
func (a *app) mcpIsReadOnly() bool {
	a.settings.Reload()
	return a.settings.Current().MCP.ReadOnly
}

func (a *app) serveMCP(ctx context.Context, service mcp.Service, at netip.AddrPort, listening func(url string)) error {
	token, err := mcp.Token(a.actor.State.Dir)
	if err != nil {
		return err
	}
	listener, err := mcp.Listen(at)
	if err != nil {
		return err
	}
	listening(mcp.URL(listener.Addr().String(), token))
	return service.Serve(ctx, listener, token)
}

// loginEnviron is what the resident perch launches from, since a login item's own environment is bare.
func (a *app) loginEnviron() []string {
	environ, err := a.shell.Environ()
	if err != nil {
		a.say("Launching with perch's own environment: " + err.Error())
	}
	return environ
}

// serveMCPAsSet serves what the settings ask for, and follows them: a change of settings brings a snapshot.
func (a *app) serveMCPAsSet(watcher *watch.Watcher) {
	var served config.MCP
	stop := func() {}
	for snapshots := watcher.Subscribe(a.ctx); ; {
		if _, err := first(a.ctx, snapshots); errors.Is(err, errInterrupted) {
			stop()
			return
		}
		if wanted := a.settings.Current().MCP; wanted != served {
			stop()
			watcher.SetProblem("mcp", nil)
			served, stop = wanted, a.startMCP(watcher, wanted)
		}
	}
}

func (a *app) startMCP(watcher *watch.Watcher, set config.MCP) (stop func()) {
	if !set.HTTP.IsValid() {
		return func() {}
	}
	service := a.mcpService(a.loginEnviron)
	ctx, cancel := context.WithCancel(a.ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		watcher.SetProblem("mcp", a.serveMCP(ctx, service, set.HTTP, func(string) {}))
	}()
	return func() {
		cancel()
		<-ended
	}
}
