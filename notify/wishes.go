package notify

import (
	"slices"
	"time"

	"perch/core/agent"
)

// napLimit bounds a timer, which stands still while the machine sleeps.
const napLimit = time.Minute

// rewound keeps perch's start in the past when the clock is set back, or all that happens next would count as old.
func rewound(started, now time.Time) time.Time {
	if now = now.Round(0); now.Before(started) {
		return now.Add(-napLimit)
	}
	return started
}

func (r *rules) paused(s agent.Snapshot, now time.Time) bool {
	return s.Paused || r.wishes.Quiet.Cover(now)
}

// wanted reports whether the settings ask for alerts of a kind.
func (r *rules) wanted(k kind) bool {
	event := map[kind]agent.State{kindWait: agent.Waiting, kindFailure: agent.Failed, kindFinish: agent.Done}[k]
	return slices.Contains(r.wishes.Events, event)
}

// reminderDue is zero for a call that gets no reminder, or has had it.
func (r *rules) reminderDue(c *call) time.Time {
	if r.wishes.Remind == 0 || c.kind != kindWait || c.announced.IsZero() || c.reminded {
		return time.Time{}
	}
	return c.announced.Round(0).Add(r.wishes.Remind)
}

// remind returns the agents whose wait is told again now. A reminder waits while the person is looking.
func (r *rules) remind(rows []agent.Agent, now time.Time) (again []agent.ID) {
	for _, row := range rows {
		c := r.calls[row.ID]
		if due := r.reminderDue(c); !due.IsZero() && !now.Before(due) && row.Local.Focus == agent.FocusAway {
			c.reminded, c.inherited = true, false
			again = append(again, row.ID)
		}
	}
	return again
}

// setAlarm brings the next step forward to a reminder, the end of a doubt or an edge of the quiet hours, if there is anything to tell.
func (r *rules) setAlarm(now time.Time) {
	for _, c := range r.calls {
		for _, due := range []time.Time{r.reminderDue(c), c.lostAt.Add(doubtGrace), r.wishes.Quiet.Next(now)} {
			if due.After(now) && (r.due.IsZero() || due.Before(r.due)) {
				r.due = now.Add(min(due.Sub(now), napLimit))
			}
		}
	}
}

// inherit takes over the waits that the perch before this one has told of, so that none is told twice.
func (r *rules) inherit(now time.Time) {
	for _, row := range r.told.Agents {
		o, alerts := occasionOf(row)
		if c := r.calls[row.ID]; c != nil && alerts && c.occasion == o && o.kind == kindWait && row.Local.Focus == agent.FocusAway {
			c.announced, c.inherited = now, true
			due := row.Since.Add(r.wishes.Remind)
			c.reminded = r.wishes.Remind > 0 && due.Before(now)
		}
	}
	r.told = agent.Snapshot{}
}
