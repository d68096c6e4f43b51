package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/core/api/control"
	"perch/core/sys/files"
)

// awaitTrayCommand is for the macOS installer, since `open` succeeds whatever becomes of the app.
func awaitTrayCommand() *cobra.Command {
	var patience time.Duration
	cmd := &cobra.Command{
		Use: "await-tray", Hidden: true, Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			if err := a.awaitTray(patience); err != nil {
				return fmt.Errorf("%w. The end of %s:\n%s", err, a.log.Path(), lastRun(a.log.Path()))
			}
			return nil
		}),
	}
	cmd.Flags().DurationVar(&patience, "timeout", 30*time.Second, "how long to wait")
	return cmd
}

// awaitTray wants two answers some time apart, since the socket opens before the icon is drawn.
func (a *app) awaitTray(patience time.Duration) error {
	const poll, settle = 100 * time.Millisecond, 2 * time.Second
	answers := func() bool {
		client, err := control.Dial(a.address)
		if err != nil {
			return false
		}
		defer client.Close()
		return client.Tray
	}
	for began := time.Now(); !answers(); time.Sleep(poll) {
		if time.Since(began) > patience || a.ctx.Err() != nil {
			return errors.New("the tray does not answer")
		}
	}
	time.Sleep(settle)
	if !answers() {
		return errors.New("the tray started, and then ended")
	}
	return nil
}

// lastRun returns the log from a little before its last entry. A trace may follow that, and its first lines name the cause.
func lastRun(path string) string {
	const before, after, longestLog = 20, 80, 64 << 20
	content, _ := files.Read(path, longestLog) // a log that is not there has nothing to add
	lines := slices.Collect(strings.Lines(string(content)))
	last := 0
	for i, line := range lines {
		if strings.HasPrefix(line, "time=") && !strings.Contains(line, "perch crashed") {
			last = i
		}
	}
	return strings.Join(lines[max(last-before, 0):min(last+after, len(lines))], "")
}
