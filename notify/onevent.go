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

// event is what the on_event command reads. Its JSON is a contract.
type event struct {
	Version int         `json:"version"`
	Event   agent.State `json:"event"`
	// Message is one line, fit to be pushed as it is.
	Message string      `json:"message"`
	Agent   agent.Agent `json:"agent"`
}

// eventNeed is an agent's latest need, as the on_event command knows it.
type eventNeed struct {
	alertKey
	began time.Time
	told  bool
}

// eventRules turns snapshots into events: one for each wait, failure and finished turn.
type eventRules struct {
	started time.Time
	needs   map[agent.ID]eventNeed
}

// step takes the next snapshot. Due is when to step again though none has come, and zero for never.
func (r *eventRules) step(s agent.Snapshot, settings config.Settings, now time.Time) (events []event, due time.Time) {
	wanted := settings.OnEvent
	first := r.needs == nil
	if r.started.IsZero() {
		r.started = now
	}
	r.started = rewound(r.started, now)
	needs := make(map[agent.ID]eventNeed, len(r.needs))
	for _, row := range s.Agents {
		// A need outlasts a spell of `unknown`, so that a dropped link repeats nothing.
		n := r.needs[row.ID]
		key, alerts := alertKeyOf(row)
		if alerts && n.alertKey != key {
			n = eventNeed{alertKey: key, began: now}
			// What fell due before this perch started was the last one's to tell.
			if since := row.Since; first || since.Before(r.started) {
				if since.After(now.Add(time.Second)) {
					since = r.started // it is from before the clock was set back
				}
				n.began = since
				n.told = !since.Add(wanted.After).After(r.started)
			}
		}
		n.began = earliest(now, n.began) // the clock may have been set back
		if alerts && !n.told {
			sendAt := n.began.Add(wanted.After)
			if row.Detail == "" && wanted.After == 0 {
				sendAt = n.began.Add(detailGrace)
			}
			switch {
			case len(wanted.Command) == 0, wanted.States != nil && !slices.Contains(wanted.States, row.State):
				n.told = true
			case now.Before(sendAt):
				due = earliest(due, sendAt)
			case settings.Notify.Quiet.Cover(now):
				due = earliest(due, settings.Notify.Quiet.Next(now))
			case s.Paused, wanted.After == 0 && row.Local.Focus != agent.FocusAway:
			default:
				n.told = true
				message := who(row) + " — " + join(verdict(row), ": ", fit(row.Detail, detailWidth))
				events = append(events, event{Version: 1, Event: row.State, Message: message, Agent: row})
			}
		}
		needs[row.ID] = n
	}
	r.needs = needs
	return events, due
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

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
			alarm = time.After(min(time.Until(due), longestTimer))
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
