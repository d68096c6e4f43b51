package claude

import (
	"slices"
	"strings"

	"perch/core/harness"
)

// screen is read from the bottom up, since the conversation above can hold any text. That text is
// always indented, so it cannot pass for the rules that the program draws from the left edge.
type screen struct {
	harness.Display
	lines []string
}

const (
	boxMark   = "❯\u00a0"
	shellMark = "!\u00a0"
	// superEnter submits the box as Enter does. Prompts bind only the plain key, so they ignore this one (2.1.358).
	superEnter harness.Key = "\x1b[13;9u"
	// markWidth is the cells that a mark takes, with the space after it.
	markWidth = 2
	// tallestFooter allows for a status line and a list of tasks under the box.
	tallestFooter = 16
)

func isRule(line string) bool { return strings.HasPrefix(line, "──") }

// isTopEdge is a line that a prompt or a menu begins with.
func isTopEdge(line string) bool { return isRule(line) || strings.HasPrefix(line, "▔▔") }

// above returns the nearest line before that one which matches, or -1.
func (s screen) above(y int, matches func(string) bool) int {
	for y--; y >= 0; y-- {
		if matches(s.lines[y]) {
			return y
		}
	}
	return -1
}

// nearBottom counts no empty lines, since a named session ends with a rule far below a prompt.
func (s screen) nearBottom(y int) bool {
	return len(slices.DeleteFunc(slices.Clone(s.lines[y:]), func(line string) bool { return line == "" })) <= tallestFooter
}

// box finds the input box: a rule, a marked line and those it runs on to, a rule, and a footer.
func (s screen) box() (box harness.Box, found bool) {
	bottom := s.above(len(s.lines), isRule)
	top := s.above(bottom, func(line string) bool { return line != "" && harness.Indent(line) < markWidth })
	if top < 0 || !s.nearBottom(bottom) {
		return box, false
	}
	first := s.lines[top]
	marked := strings.HasPrefix(first, boxMark) || strings.HasPrefix(first, shellMark)
	if marked {
		top--
	}
	// The top rule can hold the session's name, and says when a tall draft has scrolled.
	scrolled := isRule(first) && strings.Contains(first, "↑")
	if top < 0 || !strings.HasSuffix(s.lines[top], "─") || !marked && !scrolled {
		return box, false
	}
	footer := harness.Words(s.lines[bottom+1:])
	box.Draft = s.typed(top+1, bottom)
	if strings.HasPrefix(first, shellMark) {
		box.Draft = "!" + box.Draft
	}
	// The list of agents has a box too, which starts a new session. A mark under the box has the keyboard.
	if harness.ContainsAny(footer, "ctrl+x to remove", "enter to return", "enter to open") || strings.Contains(first, "describe a task") ||
		slices.ContainsFunc(s.lines[bottom:], func(line string) bool { return strings.HasPrefix(line, "❯") }) || !marked && box.Draft == "" {
		return box, false
	}
	box.Submit = superEnter
	box.Busy = strings.Contains(footer, "esc to interrupt")
	if strings.Contains(footer, "-- INSERT --") {
		box.LeaveMode = harness.Escape
	}
	box.Holding = slices.ContainsFunc(s.lines[max(top-2, 0):top], func(line string) bool { return line == "  Waiting for permission…" })
	box.Folded = harness.ContainsAny(harness.Words([]string{box.Draft}), "[Pasted text #", "[Image #")
	if box.Draft != "" && strings.HasPrefix(first, boxMark) && bottom-top == 2 && s.surelyEmpty(top+1, footer) {
		box.Draft, box.Littered = "", true
	}
	return box, true
}

// surelyEmpty is for a box whose ghost text has no style, as under NO_COLOR. The footer has its hints only while the box is empty.
func (s screen) surelyEmpty(y int, footer string) bool {
	column, row := s.Cursor()
	atStart := s.CursorKnown && column == markWidth && row == y
	plain := s.Runs(y - 1)[0].Foreground == 0
	return harness.ContainsAny(footer, "? for shortcuts", "esc to interrupt") && (atStart || !s.CursorKnown) ||
		plain && atStart && strings.HasPrefix(s.lines[y], boxMark+`Try "`)
}

// typed returns the rows of a box without their marks and without ghost text, which is faint but for the letter under the cursor.
func (s screen) typed(from, to int) string {
	var rows []string
	for y := from; y < to; y++ {
		var row strings.Builder
		runs, ghostly := s.Runs(y), false
		for i, run := range runs {
			if run.Faint || run.Reverse && i+1 < len(runs) && runs[i+1].Faint && strings.TrimSpace(runs[i+1].Text) != "" {
				run.Text, ghostly = strings.Repeat(" ", len([]rune(run.Text))), true
			}
			row.WriteString(run.Text)
		}
		if text := strings.TrimRight(harness.From(row.String(), markWidth), " "); text != "" || !ghostly {
			rows = append(rows, text)
		}
	}
	return strings.Join(rows, "\n")
}
