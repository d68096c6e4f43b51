package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/api/mcp"
	"perch/core/remote"
	"perch/core/store/config"
	"perch/core/store/state"
	"perch/core/store/tomlfile"
	"perch/tray/bar"
)

func connectCommands() commandGroup {
	return commandGroup{"Connect other programs", []*cobra.Command{
		mcpCommand(), barCommand(), reportCommand(), relayCommand(),
	}}
}

func mcpCommand() *cobra.Command {
	var address string
	var readOnly, onlyURL bool
	cmd := &cobra.Command{
		Use: "mcp [--http [ADDR]]", Short: "Serve perch's tools to a voice assistant or another agent",
		Long:    "Serve perch's tools over the Model Context Protocol, on standard input and output\nor, with --http, on loopback.",
		Example: "  claude mcp add perch -- perch mcp\n  perch mcp --http --read-only",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && address == config.DefaultMCPAddress {
				address = args[0]
				args = args[1:]
			}
			return takes()(cmd, args)
		},
	}
	cmd.RunE = withApp(func(a *app, _ []string) error {
		service := a.mcpService()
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
			token, err := mcp.Token(a.state.Dir)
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

func (a *app) mcpService() mcp.Service {
	return mcp.Service{Version: version(), Actor: a.actor, ReadOnly: a.mcpIsReadOnly}
}

// mcpIsReadOnly reads the settings afresh, since a server can outlive many saves and may have nothing that watches them.
func (a *app) mcpIsReadOnly() bool {
	a.settings.Reload()
	return a.settings.Current().MCP.ReadOnly
}

func (a *app) serveMCP(ctx context.Context, service mcp.Service, at netip.AddrPort, listening func(url string)) error {
	token, err := mcp.Token(a.state.Dir)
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

func barCommand() *cobra.Command {
	var names []string
	for _, f := range bar.Formats() {
		names = append(names, f.Name)
	}
	var name string
	var once bool
	cmd := &cobra.Command{
		Use: "bar --format " + strings.Join(names, "|"), Short: "Print the list's summary for a status bar", Args: takes(),
		Long:    "For Waybar, Polybar and i3blocks it keeps running and prints a line at each change.\nFor tmux and SwiftBar it prints once.",
		Example: "  perch bar --format waybar",
		RunE: withApp(func(a *app, _ []string) error {
			i := slices.Index(names, strings.ToLower(name))
			if i < 0 {
				return usageError{fmt.Errorf("bar needs --format with one of %s", strings.Join(names, ", "))}
			}
			format := bar.Formats()[i]
			if format.Streams && !once {
				return streamBar(a, format)
			}
			list, err := a.list()
			if err == nil {
				_, err = io.WriteString(a.out, format.Render(list, time.Now(), a.self))
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&name, "format", "", "the bar: "+strings.Join(names, ", "))
	cmd.Flags().BoolVar(&once, "once", false, "print once and exit, whatever the format")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func streamBar(a *app, format bar.Format) error {
	var printed string
	return a.keepPrinting(stream{snapshots: a.feed(scope{focus: true})(a.ctx), ageing: time.Minute, print: func(list agent.Snapshot) (err error) {
		if line := format.Render(list, time.Now(), a.self); line != printed {
			printed = line
			_, err = io.WriteString(a.out, line)
		}
		return err
	}})
}

func reportCommand() *cobra.Command {
	states := []string{"working", "waiting", "done", "failed", "idle", "unknown"}
	needs := []string{"approval", "question", "plan", "dialog"}
	var need string
	cmd := &cobra.Command{
		Use: "report STATE [DETAIL]", Short: "Set the state of the agent that calls this from its hook or script", ValidArgs: states,
		Long:    "Set the state of the agent that calls this from its hook or script.\nSTATE is one of " + strings.Join(states, ", ") + ". It prints nothing.",
		Example: "  perch report waiting --need question 'Which branch?'\n  perch report done",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return usageError{errors.New("report needs a STATE: one of " + strings.Join(states, ", "))}
			case !slices.Contains(states, strings.ToLower(args[0])):
				return usageError{fmt.Errorf("there is no state %q to report; %s", args[0], tomlfile.Suggest(args[0], states))}
			case need != "" && !slices.Contains(needs, need):
				return usageError{fmt.Errorf("there is no need %q; %s", need, tomlfile.Suggest(need, needs))}
			case need != "" && !strings.EqualFold(args[0], string(agent.Waiting)):
				return usageError{errors.New("--need goes with the state waiting only")}
			}
			return nil
		},
		RunE: withApp(func(a *app, args []string) error {
			r := state.SelfReport{State: agent.State(strings.ToLower(args[0])), Detail: strings.Join(args[1:], " ")}
			if r.State == agent.Waiting {
				r.Need = cmp.Or(agent.Need(need), agent.NeedApproval)
			}
			list, err := a.localList()
			if err != nil {
				return err
			}
			err = a.actor.Report(list, r)
			if err != nil {
				// Few programs show what a hook prints.
				slog.Warn("report failed", "error", err)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&need, "need", "", "`WHAT` it waits for: "+strings.Join(needs, ", ")+" (default: approval)")
	return cmd
}

func relayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: remote.RelayCommand, Hidden: true, Args: takes()}
	cmd.RunE = withApp(func(a *app, _ []string) error {
		var request remote.Request
		if err := json.NewDecoder(io.LimitReader(cmd.InOrStdin(), remote.LongestRequest)).Decode(&request); err != nil {
			return fmt.Errorf("no request came on standard input; a remote's command must pass it on, as `docker exec -i` does (%w)", err)
		}
		list, err := a.localList()
		if err != nil {
			return err
		}
		a.environ = a.loginEnviron
		return json.NewEncoder(a.out).Encode(a.actor.Relay(a.ctx, list, request))
	})
	return cmd
}
