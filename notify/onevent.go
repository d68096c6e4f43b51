package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/run"
)

const (
	scriptDeadline = 30 * time.Second
	scriptsAtOnce  = 4
	scriptBacklog  = 100
)

// OnEvent runs the person's own command when an agent waits, fails or finishes.
type OnEvent struct {
	// Started is when this perch had its first list. What began before is old; zero goes by the first snapshot.
	Started  time.Time
	Settings func() config.Settings
	Script   func(context.Context, run.Command) error
	// Report is told of each outcome, and nil when the command is changed.
	Report func(error)
}

// Serve runs commands until ctx ends, and returns once they have ended too.
func (o OnEvent) Serve(ctx context.Context, snapshots <-chan agent.Snapshot) {
	var (
		rules   = eventRules{started: o.Started.Round(0)}
		latest  agent.Snapshot
		command []string
		queue   []event
		running int
		alarm   <-chan time.Time
	)
	outcomes := make(chan error, scriptsAtOnce)
	for {
		select {
		case <-ctx.Done():
			for range running {
				<-outcomes //nolint:errcheck // they were cancelled, and nobody is left to tell
			}
			return
		case latest = <-snapshots:
		case <-alarm:
		case err := <-outcomes:
			running--
			o.Report(err)
		}
		settings := o.Settings()
		if !slices.Equal(command, settings.OnEvent.Command) {
			command, queue = settings.OnEvent.Command, nil
			o.Report(nil)
		}
		events, due := rules.step(latest, settings, time.Now().Round(0))
		if alarm = nil; !due.IsZero() {
			alarm = time.After(min(time.Until(due), napLimit))
		}
		if queue = append(queue, events...); len(queue) > scriptBacklog {
			queue = queue[len(queue)-scriptBacklog:]
			o.Report(fmt.Errorf("%s cannot keep up, so the oldest events were dropped", command[0]))
		}
		for ; len(queue) > 0 && running < scriptsAtOnce; queue = queue[1:] {
			running++
			input, _ := json.Marshal(queue[0])
			c := run.Command{Argv: command, Stdin: append(input, '\n'), Timeout: scriptDeadline}
			go func() { outcomes <- o.Script(ctx, c) }()
		}
	}
}
