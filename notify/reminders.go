// Telling again of what stays to be dealt with.

package notify

import (
	"time"

	"perch/core/agent"
)

const (
	// Each interval between reminders is this many times the one before, up to longestInterval.
	intervalGrowth  = 3
	longestInterval = 24 * time.Hour
)

// reminded is how often the person has been reminded of a need, and when last.
type reminded struct {
	alertKey
	Count int       `json:"count"`
	At    time.Time `json:"at"`
}

// stays reports whether an outstanding row is more than a plain finish. Another machine's crash is known only by its state.
func stays(row agent.Agent) bool { return row.OutlastsALook() || row.State != agent.Done }

// interval is the time that passes after so many reminders.
func (r *rules) interval(count int) time.Duration {
	interval := r.settings.Remind
	for i := 0; i < count && interval < longestInterval; i++ {
		interval = min(interval*intervalGrowth, longestInterval)
	}
	return interval
}

// reminderTimes returns when a need's reminder is due, and from when it may go with another's. Both are zero if it gets none.
func (r *rules) reminderTimes(n *need) (earliest, due time.Time) {
	stale := n.row.Dormant() && !n.row.Marked() && !r.worthTelling(n)
	if r.settings.Remind == 0 || !stays(n.row) || stale {
		return earliest, due
	}
	// By the wall clock, which goes on while the machine sleeps.
	from := n.quietSince.Round(0)
	interval := r.settings.Remind
	if last, ok := r.memory.Reminders[n.row.ID]; ok {
		// After a restart or a pause it keeps its pace, but nothing that fell due meanwhile comes at once.
		interval = max(interval, r.interval(last.Count)-max(from.Sub(last.At), 0))
	}
	return from.Add(interval / 2), from.Add(interval)
}

// reminders returns the needs to tell again now. Once one is due, those that are halfway there go with it.
func (r *rules) reminders(needs []*need, now time.Time) []*need {
	var ripe []*need
	anyDue := false
	for _, n := range needs {
		earliest, due := r.reminderTimes(n)
		if !due.IsZero() && !now.Before(earliest) && n.row.Local.Focus == agent.FocusAway {
			ripe = append(ripe, n)
			anyDue = anyDue || !now.Before(due)
		}
	}
	if !anyDue {
		return nil
	}
	return ripe
}

func (r *rules) remind(needs []*need, now time.Time) {
	ripe := r.reminders(needs, now)
	if len(ripe) > 0 && r.presence.confirmed(now) {
		for _, n := range ripe {
			r.remindOf(n, reminderTag, now)
		}
	}
	for _, n := range needs {
		_, due := r.reminderTimes(n)
		r.wakeAt(due, now)
	}
}

func (r *rules) remindOf(n *need, summary tag, now time.Time) {
	n.tell(summary, now)
	r.memory.Reminders[n.row.ID] = reminded{alertKey: n.alertKey, Count: r.memory.Reminders[n.row.ID].Count + 1, At: now.UTC()}
}
