package codex

import (
	"slices"
	"strings"

	"perch/core/grid"
	"perch/core/harness"
)

// screen is read from the bottom up, and by its styles, which no text in the conversation can have.
type screen struct {
	harness.Display
	lines []string
}

// mark is what the sign at the start of a line means.
type mark int

const (
	noMark mark = iota
	// field is the input box, or the notes under a question.
	field
	// highlight is the option that Enter would choose.
	highlight
	// quotation is a message in the conversation, or a box that takes no input.
	quotation
)

const (
	// markWidth is the cells that a mark takes, with the space after it.
	markWidth     = 2
	tallestFooter = 6
)

// above returns the nearest line before that one which matches, or -1.
func (s screen) above(y int, matches func(y int) bool) int {
	for y--; y >= 0; y-- {
		if matches(y) {
			return y
		}
	}
	return -1
}

func (s screen) blank(y int) bool { return s.lines[y] == "" }

func (s screen) markAt(y int) mark {
	line := s.lines[y]
	if harness.Indent(line) > markWidth || !strings.HasPrefix(line[harness.Indent(line):], "›") && !strings.HasPrefix(line, "!") {
		return noMark
	}
	for _, run := range s.Runs(y) {
		switch {
		case strings.TrimSpace(run.Text) == "":
		case run.Faint:
			return quotation
		case !run.Bold:
			return noMark
		case strings.Contains(run.Text, ". "):
			return highlight
		default:
			return field
		}
	}
	return noMark
}

// typed returns the rows of a field without its mark and its placeholder, which is faint.
func (s screen) typed(top, bottom int) string {
	var rows []string
	for y := top; y < bottom; y++ {
		var row strings.Builder
		for _, run := range s.Runs(y) {
			if run.Faint {
				run.Text = strings.Repeat(" ", len([]rune(run.Text)))
			}
			row.WriteString(run.Text)
		}
		rows = append(rows, strings.TrimRight(harness.From(row.String(), harness.Indent(s.lines[top])+markWidth), " "))
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

// box reads the input box: a marked line, those it runs on to, and after a gap a footer, for which a tall draft leaves no room.
func (s screen) box(top int) harness.View {
	bottom := s.above(len(s.lines), s.blank)
	if rule := s.above(len(s.lines), func(y int) bool { return strings.HasPrefix(s.lines[y], "───") }); rule > top {
		bottom = rule
	}
	styled := func(y int) bool { return len(s.Runs(y)) > 1 && slices.ContainsFunc(s.Runs(y), isStyled) }
	if bottom < top || s.above(len(s.lines), styled) < bottom {
		bottom = len(s.lines)
	}
	footer := harness.Words(s.lines[bottom:])
	_, row := s.Cursor()
	// While Codex starts, it shows a box with only this hint, and a dialog may yet take its place.
	elsewhere := footer == "? for shortcuts" || harness.ContainsAny(footer, "reverse-i-search", "Browsing transcript", "esc close", "esc back", "^c quit")
	if elsewhere || len(s.lines)-bottom > tallestFooter || s.CursorKnown && (row < top || row >= bottom && bottom < len(s.lines)) {
		return harness.View{}
	}
	var box harness.Box
	box.Draft = s.typed(top, bottom)
	if first, rest, tall := strings.Cut(box.Draft, "\n"); tall {
		box.Draft = strings.TrimRight(strings.TrimSuffix(first, " ↑"), " ") + "\n" + rest
	}
	if strings.HasPrefix(s.lines[top], "!") {
		box.Draft = "!" + box.Draft
	}
	// Tab would complete a command, not run it.
	if !strings.HasPrefix(box.Draft, "/") && !strings.HasPrefix(box.Draft, "!") {
		box.Submit = harness.Tab
	}
	box.Folded = strings.Contains(box.Draft, "[Pasted Content ")
	box.Busy = strings.Contains(harness.Words(s.lines[max(top-2*tallestFooter, 0):top]), "esc to interrupt)")
	return harness.View{Shows: harness.ShowsBox, Box: box}
}

func isStyled(run grid.Run) bool { return run.Bold || run.Faint || run.Foreground != 0 }
