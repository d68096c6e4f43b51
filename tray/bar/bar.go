// Package bar words a snapshot for status bars, each in its own markup.
package bar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/assets"
	"perch/core/agent"
	"perch/core/sys/text"
	"perch/tray"
)

const (
	labelWidth = 28
	// namesWidth is where a status line stops naming agents.
	namesWidth = 40
)

// Format is one kind of bar.
type Format struct {
	Name string
	// Streams is set for a bar that keeps perch running and reads a line at each change.
	Streams bool
	render  func(content) string
}

// Formats returns every kind of bar.
func Formats() []Format {
	return []Format{
		{"waybar", true, waybar},
		{"polybar", true, polybar},
		{"i3blocks", true, i3blocks},
		{"tmux", false, tmux},
		{"swiftbar", false, swiftbar},
		{"text", false, func(c content) string { return c.named }},
	}
}

// content is what any bar has to say, as plain text.
type content struct {
	tray.Outline
	// headline is empty while no agent runs and nothing is wrong, so that the bar takes no room.
	headline string
	// named is the headline of a bar with no menu or tooltip to say who waits.
	named    string
	problems bool
	self     string
}

// Render returns what to print, with its final newline. Self is perch's path, for a bar whose rows can be clicked.
func (f Format) Render(s agent.Snapshot, now time.Time, self string) string {
	s = masked(s)
	c := content{Outline: tray.OutlineOf(s, now), problems: len(s.Problems) > 0, self: self}
	if c.Mood != assets.Empty || c.problems || s.Paused {
		c.headline = c.Summary
	}
	c.named = c.headline
	waiting := s.In(agent.GroupNeedsYou)
	if len(waiting) > 0 {
		c.named = namesAndAges(waiting, now) + strings.TrimLeft(c.Summary, "0123456789")
	}
	if len(waiting) == 1 {
		c.headline = text.Fit(waiting[0].Name, labelWidth) + strings.TrimPrefix(c.Summary, "1")
	}
	return f.render(c) + "\n"
}

// namesAndAges is like "api (3m), shop (20s) and 2 more".
func namesAndAges(waiting []agent.Agent, now time.Time) string {
	var names []string
	for i, a := range waiting {
		name := text.Line(a.Name)
		if !a.Since.IsZero() {
			name += " (" + text.Age(now.Sub(a.Since)) + ")"
		}
		names = append(names, name)
		if i > 0 && ansi.StringWidth(strings.Join(names, ", ")) > namesWidth {
			return fmt.Sprintf("%s and %d more", strings.Join(names[:i], ", "), len(waiting)-i)
		}
	}
	return strings.Join(names, ", ")
}

// masked hides secrets, since a bar is on show all day.
func masked(s agent.Snapshot) agent.Snapshot {
	s.Agents = slices.Clone(s.Agents)
	for i := range s.Agents {
		a := &s.Agents[i]
		a.Name = text.Mask(a.Name)
		a.Title = text.Mask(a.Title)
		a.Request = text.Mask(a.Request)
		a.Detail = text.Mask(a.Detail)
		a.Asks = text.Mask(a.Asks)
		a.HeldMessage = text.Mask(a.HeldMessage)
	}
	s.Problems = slices.Clone(s.Problems)
	for i, p := range s.Problems {
		s.Problems[i].Message = text.Mask(p.Message)
	}
	return s
}

// coloured wraps the escaped headline in a bar's markup for the colour of the mood, if that has one.
// The markup takes the colour, then the text.
func (c content) coloured(markup, escaped string) string {
	colour := map[assets.Mood]string{assets.Waiting: "#f07c12", assets.Finished: "#27a85a"}[c.Mood]
	if colour == "" {
		return escaped
	}
	return fmt.Sprintf(markup, colour, escaped)
}

// zeroWidthSpace breaks up a sequence that a bar acts on and has no escape for.
const zeroWidthSpace = "\u200b"

func pango(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}

func waybar(c content) string {
	tooltip := []string{c.Summary}
	for _, line := range c.Lines {
		if line.Agent != "" {
			line.Label = "    " + line.Label
		}
		tooltip = append(tooltip, line.Label)
	}
	// Strings always encode.
	encoded, _ := json.Marshal(struct {
		Text    string `json:"text"`
		Tooltip string `json:"tooltip"`
		Class   string `json:"class"`
	}{pango(c.headline), pango(strings.Join(tooltip, "\n")), string(c.Mood)})
	return string(encoded)
}

// Polybar reads %{ as a tag, which can carry a command, whatever stands before it.
func polybar(c content) string {
	return c.coloured("%%{F%s}%s%%{F-}", strings.ReplaceAll(c.headline, "%", "%"+zeroWidthSpace))
}

func i3blocks(c content) string {
	return c.coloured("<span foreground='%s'>%s</span>", pango(c.headline))
}

func tmux(c content) string {
	return c.coloured("#[fg=black,bg=%s] %s #[default]", strings.ReplaceAll(c.named, "#", "##"))
}

func swiftbar(c content) string {
	program := c.self
	if strings.ContainsAny(program, "\"\\|\n") {
		program = "perch"
	}
	runs := func(parameters string) string {
		return fmt.Sprintf(` bash="%s" %s terminal=false refresh=true`, program, parameters)
	}
	lines := []string{swiftbarLine(cmp.Or(c.headline, "perch")), "---", swiftbarLine("Go to the next agent") + runs("param1=next"), "---"}
	for _, line := range c.Lines {
		item := swiftbarLine(line.Label)
		if line.Agent != "" {
			item += runs("param1=open param2=" + string(line.Agent))
		}
		lines = append(lines, item)
	}
	return strings.Join(lines, "\n")
}

// In SwiftBar a | starts parameters, which can carry a command, \n breaks the line, and dashes in front nest it.
func swiftbarLine(label string) string {
	label = strings.NewReplacer("|", "¦", `\`, `\`+zeroWidthSpace).Replace(label)
	if strings.HasPrefix(label, "-") || strings.HasPrefix(label, "~") {
		label = zeroWidthSpace + label
	}
	return label + " | emojize=false symbolize=false"
}
