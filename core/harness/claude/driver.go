package claude

import (
	"strings"
	"time"

	"perch/core/harness"
)

// driver implements harness.Driver.
type driver struct{}

// View implements harness.Driver.
func (driver) View(d harness.Display) harness.View { return interpret(d).Coherent() }

func interpret(d harness.Display) harness.View {
	s := newScreen(d)
	box, found := s.box()
	if !found {
		box, found = s.flatBox()
	}
	if found {
		return harness.View{Shows: harness.ShowsBox, Box: box}
	}
	for _, read := range []func() harness.View{s.flatChoices, s.choices, s.uncheckedAutoMode} {
		if view := read(); view.Shows != harness.ShowsOther {
			return view
		}
	}
	return harness.View{}
}

// Keys implements harness.Driver. It has no Quit: /exit may ask a question, and SIGTERM is as clean.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Interrupt: []harness.Key{harness.Escape}, Cancel: harness.Escape,
		// Ctrl-U spares the letter under vim's cursor, so Ctrl-E first goes past it.
		Erase: "\x05\x15",
		// A new prompt drops keys for up to 200 ms (2.1.328), and a starved process starts that clock late.
		Settle: 700 * time.Millisecond,
		// Past 800 UTF-16 units or three lines, a paste reaches the model as quoted material.
		PasteRunes: 400, PasteLines: 3,
		Rules: []harness.TextRule{
			{Command: true, Matches: harness.IsSlashCommand, Refusal: "Claude Code would run text that starts with /word as a command"},
			{Command: true, Matches: harness.IsExitWord, Refusal: "Claude Code would exit on that word"},
			{Command: true, Matches: func(text string) bool { return strings.HasPrefix(text, "!") }, Before: " "},
			{Matches: harness.CapturesEnter, After: " "},
		},
	}
}
