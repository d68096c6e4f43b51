package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/tray/bar"
)

func barCommand() *cobra.Command {
	var names []string
	for _, f := range bar.Formats() {
		names = append(names, f.Name)
	}
	var name string
	var once bool
	cmd := &cobra.Command{
		Use: "bar --format " + strings.Join(names, "|"), Short: "Print the list's summary for a status bar", Args: takes(),
		Long: "For Waybar, Polybar and i3blocks it keeps running and prints a line at each change.\nFor tmux and SwiftBar it prints once.",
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
				_, err = io.WriteString(a.out, format.Render(list, time.Now(), a.jumper.Self))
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
	return a.keepPrinting(stream{snapshots: a.follow(a.ctx, a.watchConfig()), ageing: time.Minute, print: func(list agent.Snapshot) (err error) {
		if line := format.Render(list, time.Now(), a.jumper.Self); line != printed {
			printed = line
			_, err = io.WriteString(a.out, line)
		}
		return err
	}})
}
