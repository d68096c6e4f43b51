package main

import (
	"bytes"
	"fmt"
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
	snapshots := a.follow(a.ctx, config)
	var beats <-chan time.Time
	if heartbeat {
		beats = time.Tick(remote.Heartbeat)
	}
	redraws := !format.json && screenOf(a.out).width > 0
	var list agent.Snapshot
	var printed []byte
	var ageing <-chan time.Time
	for {
		select {
		case <-a.ctx.Done():
			return nil
		case list = <-snapshots:
		case <-ageing:
		case <-beats:
			if _, err := fmt.Fprintln(a.out); err != nil {
				return err
			}
			continue
		}
		// A snapshot can differ from the last only in what is not printed.
		var published bytes.Buffer
		if err := (&listFormat{json: true, all: format.all, local: format.local}).print(&published, list, display{}); err != nil {
			return err
		}
		if !redraws && bytes.Equal(published.Bytes(), printed) {
			continue
		}
		var page bytes.Buffer
		switch {
		case redraws:
			page.WriteString(ansi.CursorHomePosition + ansi.EraseScreenBelow)
			ageing = time.After(time.Second)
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
	}
}
