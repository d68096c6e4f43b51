package copilot

import (
	"strings"
	"time"

	"perch/core/harness"
)

// Driver implements harness.Driver.
type Driver struct{}

// Keys implements harness.Driver. It has no Quit, since /exit closes one session at a time.
func (Driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Cancel: harness.Escape,
		// The second must come within half a second, and not in the same read as the first.
		Interrupt: []harness.Key{harness.Escape, harness.Escape}, Pause: 150 * time.Millisecond,
		// Ctrl-U empties a line, and Backspace joins it to the one above.
		Erase: "\x15\x7f", Settle: 300 * time.Millisecond, Recovery: 3 * time.Second,
		Rules: []harness.TextRule{
			{Command: true, Matches: harness.IsSlashCommand, Refusal: "Copilot CLI would run text that starts with /word as a command"},
			{Command: true, Matches: harness.IsExitWord, Refusal: "Copilot CLI would exit on that word"},
			{Command: true, Matches: startsWith("!"), Refusal: "Copilot CLI would run text that starts with ! in a shell"},
			{Command: true, Matches: startsWith("/"), Before: " "},
			{Matches: harness.CapturesEnter, After: " "},
		},
	}
}

func startsWith(mark string) func(string) bool {
	return func(text string) bool { return strings.HasPrefix(text, mark) }
}
