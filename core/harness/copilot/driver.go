package copilot

import (
	"strings"
	"time"

	"perch/core/harness"
)

// enqueue is Ctrl-Q. It sends the box's text, at once or when the turn is over, and no prompt takes it for an answer.
const enqueue harness.Key = "\x11"

// driver implements harness.Driver.
type driver struct{}

// Keys implements harness.Driver. It has no Quit, since /exit closes one session at a time.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Cancel: harness.Escape,
		// Esc twice would have to come within half a second, which a busy machine cannot promise.
		Interrupt: []harness.Key{"\x03"}, InterruptClears: true,
		Settle: 300 * time.Millisecond, Recovery: 3 * time.Second,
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
