package tray

import (
	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/sys/text"
)

// markEntries is what can be said of a row without going to it. Each has the same place in every row.
func markEntries(a agent.Agent) []entry {
	line := func(label string, op action.Op) entry {
		return entry{label: label, does: command{verb: verbMark, agent: a.ID, op: op}}
	}
	snooze := line("Snooze for "+text.Count(int(action.DefaultSnooze.Minutes()), "minute"), action.Snooze)
	if !a.SnoozedUntil.IsZero() {
		snooze = line("End the snooze", action.Unsnooze)
	}
	// A wait that is dismissed would stay all the same.
	keep := line("Keep until dismissed", action.Keep)
	if a.Kept || a.WantsAttention() && !a.AtPrompt() {
		keep = line("Dismiss", action.See)
		keep.does.since = a.Since
	}
	mute := line("Mute", action.Mute)
	mute.does.muted = !a.Muted
	if a.Muted {
		mute.label = "Unmute"
	}
	return []entry{snooze, keep, mute}
}

// request is what a click on one of those asks for.
func (c command) request() action.Request {
	return action.Request{Op: c.op, For: action.DefaultSnooze, Muted: c.muted, Since: c.since}
}
