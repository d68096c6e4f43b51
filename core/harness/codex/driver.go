package codex

import (
	"strings"
	"time"

	"perch/core/harness"
)

// driver implements harness.Driver.
type driver struct{}

// View implements harness.Driver. The last mark on the screen has the keyboard: earlier ones are the conversation's.
func (driver) View(d harness.Display) harness.View { return interpret(d).Coherent() }

func interpret(d harness.Display) harness.View {
	s := screen{Display: d, lines: strings.Split(strings.TrimSuffix(d.Text(), "\n"), "\n")}
	y := s.above(len(s.lines), func(y int) bool { return s.markAt(y) != noMark })
	switch {
	case y < 0:
	case s.markAt(y) == highlight:
		return s.choices(y, -1)
	case s.markAt(y) == field && harness.Indent(s.lines[y]) > 0:
		return s.choices(s.above(y, func(y int) bool { return s.markAt(y) == highlight }), y)
	case s.markAt(y) == field:
		return s.box(y)
	}
	return harness.View{}
}

// Keys implements harness.Driver.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Interrupt: []harness.Key{harness.Escape}, Cancel: harness.Escape, Quit: "/quit",
		Settle: 300 * time.Millisecond, Pause: 150 * time.Millisecond,
		Rules: []harness.TextRule{
			{Command: true, Matches: isSlashCommand, Before: " "},
			{Command: true, Matches: func(text string) bool { return strings.HasPrefix(text, "!") }, Before: " "},
			{Matches: opensCompletions, After: " "},
		},
	}
}

func isSlashCommand(text string) bool { return strings.HasPrefix(text, "/") }

// opensCompletions is a last word under which a list opens, where Enter would choose.
func opensCompletions(text string) bool {
	words := strings.Fields(text)
	return strings.ContainsAny(words[len(words)-1][:1], "@$")
}
