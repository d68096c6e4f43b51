// Package bar words a snapshot for status bars, each in its own markup.
package bar

import (
	"cmp"
	"encoding/json"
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

// zeroWidthSpace breaks up a sequence that a bar acts on and has no escape for.
const zeroWidthSpace = "\u200b"

func pango(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}

func waybar(g glance) string {
	tooltip := []string{g.Summary}
	for _, line := range g.Lines {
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
	}{pango(g.headline), pango(strings.Join(tooltip, "\n")), string(g.Mood)})
	return string(encoded)
}

// Polybar reads %{ as a tag, which can carry a command, whatever stands before it.
func polybar(g glance) string {
	return g.coloured("%%{F%s}%s%%{F-}", strings.ReplaceAll(g.headline, "%", "%"+zeroWidthSpace))
}

func i3blocks(g glance) string {
	return g.coloured("<span foreground='%s'>%s</span>", pango(g.headline))
}

func tmux(g glance) string {
	return g.coloured("#[fg=black,bg=%s] %s #[default]", strings.ReplaceAll(g.headline, "#", "##"))
}

func swiftbar(g glance) string {
	program := g.self
	if strings.ContainsAny(program, "\"\\|\n") {
		program = "perch"
	}
	runs := func(parameters string) string {
		return fmt.Sprintf(` bash="%s" %s terminal=false refresh=true`, program, parameters)
	}
	lines := []string{swiftbarLine(cmp.Or(g.headline, "perch")), "---", swiftbarLine("Go to the next agent") + runs("param1=next"), "---"}
	for _, line := range g.Lines {
		if lines = append(lines, swiftbarLine(line.Label)); line.Agent != "" {
			lines[len(lines)-1] += runs("param1=open param2=" + string(line.Agent))
		}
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
