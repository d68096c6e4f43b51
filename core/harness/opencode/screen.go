package opencode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"perch/core/harness"
)

const (
	bar = "┃"
	// padding is the cells from the bar to the text beside it.
	padding = 3
)

// panel is the lowest run of rows with a bar at their left: the input box, or a prompt in its place.
// The conversation is always above it, and so cannot pass for it.
type panel struct {
	harness.Display
	// top is the screen row of rows[0]. Rows are without the bar and its padding.
	top  int
	rows []string
	// below is the lines under it.
	below []string
}

// View implements harness.Driver.
func (driver) View(d harness.Display) harness.View { return interpret(d).Coherent() }

func interpret(d harness.Display) harness.View {
	lines := withoutSidebar(strings.Split(strings.TrimRight(d.Text(), "\n "), "\n"))
	// A menu leaves the panel in sight, and has a lone "esc" at the right of its title.
	if slices.ContainsFunc(lines, regexp.MustCompile(`\S {4,}esc( {3,}|$)`).MatchString) {
		return harness.View{}
	}
	barred := func(y int) bool { return y >= 0 && strings.HasPrefix(strings.TrimSpace(lines[y]), bar) }
	end := len(lines)
	for end > 0 && !barred(end-1) {
		end--
	}
	p := panel{Display: d, top: end, below: lines[end:]}
	for barred(p.top - 1) {
		p.top--
	}
	for _, line := range lines[p.top:end] {
		_, row, _ := strings.Cut(line, bar)
		p.rows = append(p.rows, strings.TrimPrefix(row, "  "))
	}
	switch {
	case len(p.rows) < 4:
		return harness.View{}
	case len(p.below) > 0 && strings.HasPrefix(strings.TrimSpace(p.below[0]), "╹"):
		return p.box()
	case harness.Words(p.below) != "":
		return harness.View{}
	}
	prompt := p.prompt()
	if !slices.ContainsFunc(prompt.Options, func(o harness.Option) bool { return o.Current }) {
		return harness.View{}
	}
	return harness.View{Shows: harness.ShowsPrompt, Prompt: prompt}
}

// withoutSidebar cuts off the column that a wide screen has at its right, which ends with the program's version.
func withoutSidebar(lines []string) []string {
	before, _, found := strings.Cut(lines[len(lines)-1], "• OpenCode ")
	if !found {
		return lines
	}
	for y, line := range lines {
		lines[y] = strings.TrimRight(ansi.Truncate(line, ansi.StringWidth(before)-padding, ""), " ")
	}
	return lines
}

// box is a blank row, the draft, a blank row, and the agent and model in use.
func (p panel) box() harness.View {
	last := len(p.rows) - 1
	if _, y := p.Cursor(); p.CursorKnown && (y <= p.top || y >= p.top+last-1) {
		return harness.View{}
	}
	draft := strings.Join(p.rows[1:last-1], "\n")
	if regexp.MustCompile(`^Ask anything(…|\.\.\.) "[^"]*"$`).MatchString(draft) {
		draft = ""
	}
	footer := harness.Words(p.below)
	if strings.Contains(footer, "exit shell mode") || strings.TrimSpace(p.rows[last]) == "Shell" {
		draft = "!" + draft
	}
	return harness.View{Shows: harness.ShowsBox, Box: harness.Box{
		Field:  harness.Field{Draft: draft, Folded: strings.Contains(harness.Words([]string{draft}), "[Pasted ~")},
		Submit: submitBox,
		Busy:   strings.Contains(footer, "esc interrupt") || strings.Contains(footer, "again to interrupt") || strings.Contains(footer, "retrying"),
	}}
}

// highlighted reports whether some text in a row has another background than the padding after the bar.
func (p panel) highlighted(row int, text string) bool {
	var backgrounds []uint32
	var line string
	for _, run := range p.Runs(p.top + row) {
		line, backgrounds = line+run.Text, append(backgrounds, slices.Repeat([]uint32{run.Background}, len(run.Text))...)
	}
	beside, at := strings.Index(line, bar)+len(bar), strings.Index(line, text)
	return at > beside && backgrounds[at] != backgrounds[beside]
}
