package main

import (
	"bytes"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"perch/core/agent"
)

func watchCommand() *cobra.Command {
	var format listFormat
	cmd := &cobra.Command{
		Use: "watch", Short: "Print the list now and at each change", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error { return runWatch(a, format) }),
	}
	format.bind(cmd)
	return cmd
}

func runWatch(a *app, format listFormat) error {
	snapshots := a.follow(a.ctx, a.watchConfig())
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
		}
		// A snapshot can differ from the last only in what is not printed.
		var published bytes.Buffer
		if err := (&listFormat{json: true, all: format.all}).print(&published, list, display{}); err != nil {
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
	}
}
