package codex

import (
	"slices"
	"strings"
	"time"

	"perch/core/harness"
)

// guard goes before a key that an approval would take for Yes, should one open over a question at that moment.
// There Ctrl-A opens a pager, which swallows what follows. Elsewhere it moves to the start of the line, and Ctrl-E back to its end.
const guard harness.Key = "\x01\x05"

// driver implements harness.Driver.
type driver struct{}

var _ harness.Driver = driver{}

// View implements harness.Driver.
func (driver) View(d harness.Display) harness.View { return readScreen(d).view().Coherent() }

func (s screen) view() harness.View {
	y := s.lowestMark()
	if panel := s.above(len(s.rows), row.headsPanel); panel > y {
		return s.freeQuestion(panel)
	}
	if y < 0 || s.rows[y].mark() == quotation || s.rows[y].mark() == selection {
		return harness.View{}
	}
	if s.rows[y].mark() == highlight {
		return s.choice(s.listAround(y))
	}
	// A field in line with a highlight, and right under its list, is the notes of a question.
	current := s.above(y, func(r row) bool { return r.mark() == highlight && r.indent() == s.rows[y].indent() })
	if current >= 0 {
		if l := s.listAround(current); s.above(y, row.filled) < l.end {
			return s.planModeQuestion(l, y)
		}
	}
	return s.box(y)
}

// choice tells what a list is for by the nearest row above it that Codex has styled as its own.
func (s screen) choice(l list) harness.View {
	footer := slices.DeleteFunc(slices.Clone(s.rows[l.end:]), row.blank)
	if len(l.options) == 0 || len(footer) == 0 || len(footer) > tallestFooter {
		return harness.View{}
	}
	heading := s.headingAbove(l.first)
	faint := s.above(l.first, func(r row) bool { return r.faint() && !r.marksCut() })
	switch {
	case heading > faint && s.isApproval(heading, l):
		return s.approval(heading, l)
	case heading > faint && strings.EqualFold(words(s.rows[heading:l.first]), planQuestion):
		return plan(l)
	case heading <= faint && faint >= 0 && startsWith(s.rows[faint].words(), "field "):
		return s.form(faint, l)
	case heading <= faint && l.endsWith(noneOfTheAbove):
		return s.planModeQuestion(l, -1)
	case heading <= faint && s.above(l.first, row.headsPanel) > s.above(l.first, row.showsTurn):
		return s.midTurnQuestion(faint, l)
	}
	return s.dialog(heading, l)
}

// Keys implements harness.Driver.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: guard + harness.Enter, Interrupt: []harness.Key{harness.Escape}, Cancel: harness.Escape, Quit: "/quit",
		Settle: 300 * time.Millisecond,
		Rules: []harness.TextRule{
			{Command: true, Matches: isSlashCommand, Before: " "},
			{Command: true, Matches: isShellCommand, Before: " "},
			{Matches: opensCompletions, After: " "},
		},
	}
}

func isSlashCommand(text string) bool { return strings.HasPrefix(text, "/") }

func isShellCommand(text string) bool { return strings.HasPrefix(text, "!") }

// opensCompletions is a last word under which a list opens, where Tab would choose.
func opensCompletions(text string) bool {
	words := strings.Fields(text)
	return strings.ContainsAny(words[len(words)-1][:1], "@$")
}
