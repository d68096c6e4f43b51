package copilot

import (
	"strings"
	"time"

	"perch/core/harness"
)

const (
	// enqueue is Ctrl-Q. It sends the box's text, at once or when the turn is over, and no prompt takes it for an answer.
	enqueue harness.Key = "\x11"
	// interruptKey is Ctrl-C, which would erase a draft instead.
	interruptKey harness.Key = "\x03"
	// interruptKeepingDraft is Esc twice, and once more since vim mode may take the first. They must come within half a second,
	// so they go in one write, in kitty's form, which cannot run together. With no draft, it would put a young turn's message back in the box.
	interruptKeepingDraft harness.Key = "\x1b[27u\x1b[27u\x1b[27u"
)

// driver implements harness.Driver.
type driver struct{}

// Keys implements harness.Driver. It has no Quit, since /exit closes one session at a time.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Cancel: harness.Escape,
		Interrupt: []harness.Key{interruptKey},
		Settle:    300 * time.Millisecond, Recovery: 3 * time.Second,
		Rules: []harness.TextRule{
			{Command: true, Matches: harness.IsSlashCommand, Refusal: "Copilot CLI would run text that starts with /word as a command"},
			{Command: true, Matches: harness.IsExitWord, Refusal: "Copilot CLI would exit on that word"},
			{Command: true, Matches: isHelp, Refusal: "Copilot CLI would open its help on that word"},
			{Command: true, Matches: startsWith("!"), Refusal: "Copilot CLI would run text that starts with ! in a shell"},
			{Command: true, Matches: startsWith("/"), Before: " "},
			{Matches: harness.CapturesEnter, After: " "},
		},
	}
}

func isHelp(text string) bool { return strings.EqualFold(text, "help") }

func startsWith(mark string) func(string) bool {
	return func(text string) bool { return strings.HasPrefix(text, mark) }
}
