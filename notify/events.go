package notify

import (
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

// event is what the on_event command reads. Its JSON is a contract.
type event struct {
	Version int         `json:"version"`
	Event   agent.State `json:"event"`
	// Message is one line, fit to be pushed as it is.
	Message string      `json:"message"`
	Agent   agent.Agent `json:"agent"`
}

// claim is an agent's latest call, as the on_event command knows it.
type claim struct {
	occasion
	began time.Time
	told  bool
}

// eventRules turns snapshots into events: one for each wait, failure and finished turn.
type eventRules struct {
	started time.Time
	claims  map[agent.ID]claim
}

// step takes the next snapshot. Due is when to step again though none has come, and zero for never.
func (r *eventRules) step(s agent.Snapshot, settings config.Settings, now time.Time) (events []event, due time.Time) {
	wishes := settings.OnEvent
	first := r.claims == nil
	if r.started.IsZero() {
		r.started = now
	}
	r.started = rewound(r.started, now)
	claims := make(map[agent.ID]claim, len(r.claims))
	for _, row := range s.Agents {
		// A claim outlasts a spell of `unknown`, so that a dropped link repeats nothing.
		c := r.claims[row.ID]
		o, calls := occasionOf(row)
		if calls && c.occasion != o {
			c = claim{occasion: o, began: now}
			// What fell due before this perch started was the last one's to tell.
			if since := row.Since; first || since.Before(r.started) {
				if since.After(now.Add(time.Second)) {
					since = r.started // it is from before the clock was set back
				}
				c.began, c.told = since, !since.Add(wishes.After).After(r.started)
			}
		}
		c.began = sooner(now, c.began) // the clock may have been set back
		if calls && !c.told {
			ripe := c.began.Add(wishes.After)
			if row.Detail == "" && wishes.After == 0 {
				ripe = c.began.Add(detailGrace)
			}
			switch {
			case len(wishes.Command) == 0, wishes.States != nil && !slices.Contains(wishes.States, row.State):
				c.told = true
			case now.Before(ripe):
				due = sooner(due, ripe)
			case settings.Notify.Quiet.Cover(now):
				due = sooner(due, settings.Notify.Quiet.Next(now))
			case s.Paused, wishes.After == 0 && row.Local.Focus != agent.FocusAway:
			default:
				c.told = true
				message := who(row) + " — " + join(verdict(row), ": ", fit(row.Detail, detailWidth))
				events = append(events, event{Version: 1, Event: row.State, Message: message, Agent: row})
			}
		}
		claims[row.ID] = c
	}
	r.claims = claims
	return events, due
}

func sooner(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
