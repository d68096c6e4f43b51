package main

import (
	"bytes"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/remote"
)

func watchCommand() *cobra.Command {
	var format listFormat
	var heartbeat bool
	cmd := &cobra.Command{
		Use: "watch", Short: "Print the list now and at each change", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error { return runWatch(a, format, heartbeat) }),
	}
	format.bind(cmd)
	cmd.Flags().BoolVar(&heartbeat, "heartbeat", false, "also print an empty line every ten seconds, as a sign of life")
	return cmd
}

func runWatch(a *app, format listFormat, heartbeat bool) error {
	config := a.watchConfig()
	if format.local {
		config.Remotes = nil
	}
	s := stream{snapshots: a.follow(a.ctx, config)}
	if heartbeat {
		s.beats = time.Tick(remote.Heartbeat)
	}
	redraws := !format.json && screenOf(a.out).width > 0
	if redraws {
		s.ageing = time.Second
	}
	var printed []byte
	s.print = func(list agent.Snapshot) error {
		// A snapshot can differ from the last only in what is not printed.
		var published bytes.Buffer
		if err := (&listFormat{json: true, all: format.all, local: format.local}).print(&published, list, display{}); err != nil {
			return err
		}
		if !redraws && bytes.Equal(published.Bytes(), printed) {
			return nil
		}
		var page bytes.Buffer
		switch {
		case redraws:
			page.WriteString(ansi.CursorHomePosition + ansi.EraseScreenBelow)
		case !format.json && printed != nil:
			page.WriteString("\n")
		}
		printed = published.Bytes()
		if err := format.print(&page, list, screenOf(a.out)); err != nil {
			return err
		}
		if _, err := page.WriteTo(a.out); err != nil {
			return err
		}
		if heartbeat {
			time.Sleep(remote.Pace(len(printed)))
		}
		return nil
	}
	return a.keepPrinting(s)
}
