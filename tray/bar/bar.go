// Package bar words a snapshot for status bars, each in its own markup.
package bar

import (
	"fmt"
	"strings"
	"time"

	"perch/assets"
	"perch/core/agent"
	"perch/core/sys/text"
	"perch/tray"
)

const labelWidth = 28

// Format is one kind of bar.
type Format struct {
	Name string
	// Streams is set for a bar that keeps perch running and reads a line at each change.
	Streams bool
	render  func(glance) string
}

// Formats returns every kind of bar.
func Formats() []Format {
	return []Format{
		{"waybar", true, waybar},
		{"polybar", true, polybar},
		{"i3blocks", true, i3blocks},
		{"tmux", false, tmux},
		{"swiftbar", false, swiftbar},
	}
}

// glance is what any bar has to say, as plain text.
type glance struct {
	tray.Outline
	// headline is empty while no agent runs and nothing is wrong, so that the bar takes no room.
	headline string
	problems bool
	self     string
}

// Render returns what to print, with its final newline. Self is perch's path, for a bar whose rows can be clicked.
func (f Format) Render(s agent.Snapshot, now time.Time, self string) string {
	g := glance{Outline: tray.OutlineOf(s, now), problems: len(s.Problems) > 0, self: self}
	if g.Mood != assets.Empty || g.problems {
		g.headline = g.Summary
	}
	if calling := s.In(agent.GroupNeedsYou); len(calling) == 1 {
		g.headline = text.Cut(text.Line(calling[0].Label()), labelWidth) + strings.TrimPrefix(g.Summary, "1")
	}
	return f.render(g) + "\n"
}

// coloured wraps the escaped headline in a bar's markup for the colour of the mood, if that has one.
// The markup takes the colour, then the text.
func (g glance) coloured(markup, escaped string) string {
	colour := map[assets.Mood]string{assets.Waiting: "#f07c12", assets.Finished: "#27a85a"}[g.Mood]
	if colour == "" {
		return escaped
	}
	return fmt.Sprintf(markup, colour, escaped)
}
