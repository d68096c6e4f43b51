package tray

import (
	"time"

	"perch/assets"
	"perch/core/agent"
)

// Outline is the menu's own words for a snapshot, for the glances that have no menu.
type Outline struct {
	Mood    assets.Mood
	Summary string
	// Lines holds the headings and the rows, and then the problems.
	Lines []Line
}

// Line is a row if it has an agent.
type Line struct {
	Label string
	Agent agent.ID
}

// OutlineOf returns what the menu would show outside its submenus.
func OutlineOf(s agent.Snapshot, now time.Time) Outline {
	var live []agent.Agent
	for _, h := range headings {
		live = append(live, s.In(h.group)...)
	}
	flat, _ := split(live, flatRows)
	outline := Outline{Mood: iconFor(s).Mood, Summary: summarise(s)}
	for _, e := range append(newLabeller(live, nil, now).entries(flat), problemEntries(s.Problems)...) {
		if e.label != "" {
			outline.Lines = append(outline.Lines, Line{Label: e.label, Agent: e.does.agent})
		}
	}
	return outline
}
