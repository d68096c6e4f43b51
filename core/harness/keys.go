package harness

import (
	"time"
)

// Key is the bytes that a terminal sends for one key.
type Key string

// The keys that are not their own character.
const (
	Enter     Key = "\r"
	Escape    Key = "\x1b"
	Tab       Key = "\t"
	Backspace Key = "\x7f"
	Up        Key = "\x1b[A"
	Down      Key = "\x1b[B"
	Right     Key = "\x1b[C"
	Left      Key = "\x1b[D"
)

// Keys is how a program is driven. Text always goes as a bracketed paste.
type Keys struct {
	// Submit sends a field's text, and chooses the highlighted option. The input box has Box.Submit.
	Submit Key
	// Interrupt stops a turn from the input box, and Cancel stops one that is at a prompt.
	Interrupt []Key
	Cancel    Key
	// Erase deletes up to a line of the box. It is for a program that puts an interrupted message back there.
	Erase Key
	// Quit is the command that ends the program. With none, SIGTERM is its graceful end.
	Quit string

	// Settle is how long a prompt must have been on show before it takes keys.
	Settle time.Duration
	// Linger is how long a prompt may stay on show, and take keys, after the one that answered it.
	Linger time.Duration
	// Pause is how long the program needs between text and this Submit, and between the keys of Interrupt.
	Pause time.Duration
	// Recovery is how long after an interrupt or a refusal the program may drop Submit.
	Recovery time.Duration
	// PasteRunes and PasteLines, if set, bound a paste that the program treats as typed; longer text goes in several.
	PasteRunes, PasteLines int

	// Rules are applied in order to the text of a message, which is trimmed and has no control character but newline and tab.
	Rules []TextRule
}

// TextRule is a kind of text that the program would not take as plain text.
type TextRule struct {
	Matches func(text string) bool
	// Before and After are padding that keeps it text.
	Before, After string
	// Refusal, if set, says why no padding can: "it starts with a slash command".
	Refusal string
	// Command is set when the program would run it. The rule is then passed over for a message
	// that is meant as a command, and for the text of an answer.
	Command bool
}
