package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/run"
	"perch/core/sys/text"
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

// eventKeyOf leaves out what the person knows of already. A turn ends once, though its question may be read a moment later.
func eventKeyOf(row agent.Agent) (alertKey, bool) {
	// A refusal or a message that is handed back is no event, and hides none.
	row.Stalled = ""
	key, ok := alertKeyOf(row)
	if key.Kind == kindQuestion {
		key.Kind = kindFinish
	}
	return key, ok && key.Kind != kindKept && !row.Local.Looked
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
		key, alerts := eventKeyOf(row)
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
		n.began = agent.Earliest(now, n.began) // the clock may have been set back
		if alerts && !n.told {
			sendAt := n.began.Add(wanted.After)
			if row.Detail == "" && wanted.After == 0 {
				sendAt = n.began.Add(detailGrace)
			}
			switch {
			case len(wanted.Command) == 0, !wanted.Covers(row.State):
				n.told = true
			case now.Before(sendAt):
				due = agent.Earliest(due, sendAt)
			case settings.Notify.Quiet.Cover(now):
				due = agent.Earliest(due, settings.Notify.Quiet.Next(now))
			case s.Paused, wanted.After == 0 && row.Local.Focus != agent.FocusAway:
			default:
				n.told = true
				message := withTask(row) + " — " + join(headline(row), ": ", fit(detail(row), detailWidth))
				events = append(events, event{Version: 1, Event: row.State, Message: message, Agent: row})
			}
		}
		needs[row.ID] = n
	}
	r.needs = needs
	return events, due
}

const (
	scriptDeadline = 30 * time.Second
	// A command mostly waits for a network, so many can run at once.
	scriptsAtOnce = 16
	// scriptBacklog is many times the agents that a machine can run, so only a command that is stuck reaches it.
	scriptBacklog = 2000
)

// OnEvent runs the person's own command when an agent waits, fails or finishes.
type OnEvent struct {
	// Started is when this perch had its first list. What began before is old; zero goes by the first snapshot.
	Started  time.Time
	Settings func() config.Settings
	Script   func(context.Context, run.Command) error
	// Report is told why events were lost, and nil when that is over.
	Report func(error)
}

// Serve runs commands until ctx ends, and returns once they have ended too.
func (o OnEvent) Serve(ctx context.Context, snapshots <-chan agent.Snapshot) {
	var (
		rules   = eventRules{started: o.Started.Round(0)}
		latest  agent.Snapshot
		queue   = eventQueue{setProblem: o.Report}
		running int
		alarm   <-chan time.Time
	)
	ended := make(chan delivery, scriptsAtOnce)
	for {
		select {
		case <-ctx.Done():
			if unsent := len(queue.waiting) + running; unsent > 0 {
				slog.Warn("on_event was cut short by a quit", "events", unsent)
			}
			for range running {
				<-ended
			}
			return
		case latest = <-snapshots:
		case <-alarm:
		case d := <-ended:
			running--
			queue.finish(d)
		}
		settings := o.Settings()
		queue.setCommand(settings.OnEvent.Command)
		events, due := rules.step(latest, settings, time.Now().Round(0))
		queue.add(events)
		alarm = nil
		if !due.IsZero() {
			alarm = time.After(min(time.Until(due), longestTimer))
		}
		for len(queue.waiting) > 0 && running < scriptsAtOnce {
			running++
			d, command := queue.take()
			go func() {
				d.err = o.Script(ctx, command)
				ended <- d
			}()
		}
	}
}

// delivery is an event on its way to the command.
type delivery struct {
	event
	// number is how many events came before it.
	number int
	err    error
}

// eventQueue holds the events that wait for the command, and keeps up a problem about those that were lost.
type eventQueue struct {
	setProblem func(error)
	command    []string
	waiting    []delivery
	added      int
	// dropped counts the events that this command had no room for. Their problem stays until it is changed.
	dropped int
	// failure is the last run that failed. Only an event numbered from clearedBy can clear it:
	// a later one of the same burst would do so before anyone had seen the problem.
	failure   error
	clearedBy int
}

// setCommand gives the events that wait to a new command, with a clean slate.
func (q *eventQueue) setCommand(command []string) {
	if slices.Equal(q.command, command) {
		return
	}
	q.command = command
	q.dropped = 0
	q.failure = nil
	if len(command) == 0 {
		q.waiting = nil
	}
	q.setProblem(nil)
}

func (q *eventQueue) add(events []event) {
	for _, e := range events {
		q.waiting = append(q.waiting, delivery{event: e, number: q.added})
		q.added++
	}
	if over := len(q.waiting) - scriptBacklog; over > 0 {
		q.waiting = q.waiting[over:]
		q.dropped += over
		slog.Warn("on_event cannot keep up", "dropped", over)
		q.setProblem(q.problem())
	}
}

// take returns the oldest event, and the command that delivers it.
func (q *eventQueue) take() (delivery, run.Command) {
	d := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	input, _ := json.Marshal(d.event) // a row always encodes
	return d, run.Command{Argv: q.command, Stdin: append(input, '\n'), Timeout: scriptDeadline}
}

func (q *eventQueue) finish(d delivery) {
	switch {
	case len(q.command) == 0:
		return // no later run could clear a problem
	case d.err != nil:
		slog.Warn("on_event failed", "event", d.Event, "agent", d.Agent.ID, "error", run.WithoutOutput(d.err))
		q.failure = d.err
		q.clearedBy = q.added
	case q.failure != nil && d.number >= q.clearedBy:
		q.failure = nil
	default:
		return
	}
	q.setProblem(q.problem())
}

func (q *eventQueue) problem() error {
	switch {
	case q.dropped == 0:
		return q.failure
	case q.failure == nil:
		return fmt.Errorf("%s could not keep up, and lost %s", q.command[0], text.Count(q.dropped, "event"))
	}
	return fmt.Errorf("%w; it could not keep up, and lost %s", q.failure, text.Count(q.dropped, "event"))
}
