package harness

import (
	"strings"
	"unicode"

	"perch/core/agent"
)

// shortestWithheld is the fewest bytes of a command that a program declines to draw at all.
const shortestWithheld = 2000

// Shows reports whether the prompt is about that call: its subject is the call's whole text or, where the screen cuts it, a part.
func (p Page) Shows(call agent.Call) bool {
	switch {
	case call.Text == "":
		return false
	case !p.Partial:
		return wraps(p.Subject, call.Text)
	case Unwrapped(p.Subject) == "":
		return p.Command && call.Command && len(call.Text) >= shortestWithheld
	case call.Command:
		return strings.Contains(Unwrapped(call.Text), Unwrapped(p.Subject))
	}
	return letters(p.Subject) != "" && strings.Contains(letters(call.Text), letters(p.Subject))
}

// wraps reports whether shown is whole with nothing changed but where its lines break, and how wide its tabs are.
func wraps(shown, whole string) bool {
	if strings.Contains(whole, "\t") {
		shown, whole = singleSpaced(shown), singleSpaced(whole)
	}
	for line := range strings.Lines(shown) {
		var found bool
		whole, found = strings.CutPrefix(strings.TrimSpace(whole), strings.TrimSpace(line))
		if !found {
			return false
		}
	}
	return strings.TrimSpace(whole) == ""
}

// singleSpaced makes each run of spaces and tabs one space, and keeps the lines.
func singleSpaced(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
}

// Unwrapped is text whatever the width of the pane.
func Unwrapped(s string) string { return strings.Join(strings.Fields(s), "") }

// letters leaves out the marks and numbers that the rendering of prose changes.
func letters(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}
