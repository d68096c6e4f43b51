package agent

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// shownWhole is the longest command that a notification or a menu is sure to show uncut.
const shownWhole = 80

// Call is the tool call that a waiting agent asks about.
type Call struct {
	// ID is the program's own name for it.
	ID string `json:"id"`
	// Text is the whole command or plan, raw. It is empty for other calls.
	Text string `json:"text,omitempty"`
	// Command is set when Text is a command, and says all that approving it does.
	Command bool `json:"command,omitempty"`
}

// Brief returns the command if one short line shows it exactly. Only such a call can be allowed at a glance.
func (c Call) Brief() (command string, ok bool) {
	command = strings.TrimSpace(c.Text)
	hidden := strings.ContainsFunc(command, func(r rune) bool { return !unicode.IsPrint(r) })
	// Rows and notifications show a run of spaces as one.
	squeezed := strings.Contains(command, "  ")
	return command, c.Command && command != "" && !hidden && !squeezed && utf8.RuneCountInString(command) <= shownWhole
}
