package codex

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

// shiftLeft opens the questions that are folded above the box.
const shiftLeft harness.Key = "\x1b[1;2D"

var (
	// turnClock is in the line that shows a turn under way: "Working (1m 8s • esc to interrupt)".
	turnClock   = regexp.MustCompile(`\((\d+[hms] ?)+[•·]`)
	foldedCount = regexp.MustCompile(`^\? (\d+) questions?\b`)
)

// box reads the input box: a marked row, those it runs on to, and a footer, for which a tall draft may leave no room.
func (s screen) box(top int) harness.View {
	bottom := s.boxEnd(top)
	footer := slices.DeleteFunc(slices.Clone(s.rows[bottom:]), row.blank)
	cursorOutside := s.cursor >= 0 && (s.cursor < top || s.cursor >= bottom && len(footer) > 0)
	if cursorOutside || len(footer) > tallestFooter || keyboardElsewhere(strings.ToLower(words(footer))) {
		return harness.View{}
	}
	margin := s.rows[top].indent()
	box := harness.Box{Field: fieldOf(s.rows[top:bottom], margin+markWidth)}
	if strings.HasPrefix(s.rows[top].words(), "!") {
		box.Draft = "!" + box.Draft
	}
	// Tab sends or queues a message, and no prompt takes it for an answer. It does not run a command.
	if !isSlashCommand(box.Draft) && !isShellCommand(box.Draft) {
		box.Submit = harness.Tab
	}
	box.Busy = slices.ContainsFunc(s.rows[:top], func(r row) bool { return r.indent() <= margin && r.showsTurn() })
	if s.foldedQuestions(top) > 0 {
		box.Reveal = shiftLeft
	}
	if len(footer) > 0 && vimInserts(footer[len(footer)-1]) {
		box.LeaveMode = harness.Escape
	}
	return harness.View{Shows: harness.ShowsBox, Box: box}
}

// boxEnd returns the row after the box's text.
func (s screen) boxEnd(top int) int {
	first := s.rows[top]
	textColumn := first.indent() + markWidth
	shown := harness.FromColumn(first.text, textColumn)
	if placeholder := shown != "" && shown[0] != ' ' && harness.FromColumn(first.typed, textColumn) == ""; placeholder {
		return top + 1
	}
	if rule := slices.IndexFunc(s.rows[top:], func(r row) bool { return r.rule }); rule >= 0 {
		return top + rule
	}
	// Before 0.177 only a blank row parts the box from its footer, and a draft may have such rows too.
	last := s.lastParagraph()
	if last > top && slices.ContainsFunc(s.rows[last:], func(r row) bool { return r.styled() || strings.Contains(r.text, " · ") }) {
		return last
	}
	return len(s.rows)
}

// keyboardElsewhere knows the footers under a box that is only drawn.
func keyboardElsewhere(footer string) bool {
	// While Codex starts, it shows a box with only this hint, and a dialog may yet take its place.
	return footer == "? for shortcuts" || harness.ContainsAny(footer, "reverse-i-search", "browsing transcript", "esc close", "esc back", "^c quit")
}

func (r row) showsTurn() bool {
	for _, run := range r.runs {
		if run.Faint && turnClock.MatchString(run.Text) {
			return true
		}
	}
	return false
}

func vimInserts(hints row) bool { return strings.HasSuffix(" "+hints.words(), " insert") }

// foldedQuestions counts the questions asked in mid-turn that wait above the box.
func (s screen) foldedQuestions(box int) int {
	end := s.above(box, row.filled) + 1
	for _, r := range s.rows[s.above(end, row.blank)+1 : end] {
		if found := foldedCount.FindStringSubmatch(r.words()); found != nil && r.faint() {
			count, _ := strconv.Atoi(found[1])
			return count
		}
	}
	return 0
}
