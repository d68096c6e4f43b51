package tray

import (
	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/sys/text"
)

// markedRows keeps the submenu short enough for GNOME, which opens it in place.
const markedRows = 5

// marksMenu has the lines of the most urgent rows, and then of those that are set aside.
func marksMenu(live []agent.Agent) (entries []entry) {
	rows := agent.Snapshot{Agents: live}.Where(func(a agent.Agent) bool { return a.WantsAttention() || a.SetAside() })
	shown, rest := split(rows, markedRows)
	for _, a := range shown {
		name := a.Name
		if a.Remote() {
			name += "@" + a.Machine
		}
		entries = append(entries, entry{label: text.Fit(name, nameWidth) + ":"})
		for _, e := range markEntries(a) {
			e.label = optionIndent + e.label
			entries = append(entries, e)
		}
	}
	return withRest(entries, len(rest))
}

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
