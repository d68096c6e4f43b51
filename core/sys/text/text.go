// Package text makes what agents and users wrote safe to show.
package text

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Inert returns s as valid UTF-8 that cannot act on a terminal or a menu: line
// breaks and tabs become spaces, and control characters and direction overrides are dropped.
func Inert(s string) string { return strings.Map(inert, s) }

func inert(r rune) rune {
	switch {
	case r >= ' ' && r <= '~':
		return r
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\uFEFF':
		return -1
	case unicode.Is(unicode.Noncharacter_Code_Point, r):
		return utf8.RuneError
	}
	return r
}

// Line returns s inert, trimmed, and with each run of spaces made one.
func Line(s string) string {
	if isPlainLine(s) {
		return s
	}
	return strings.Join(strings.Fields(Inert(s)), " ")
}

// isPlainLine spares the usual text any copying: every field of every row comes here at each change.
func isPlainLine(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}

// FirstLine returns the first line of s that holds anything, cleaned as by Line.
func FirstLine(s string) string {
	for line := range strings.Lines(s) {
		line = Line(line)
		if line != "" {
			return line
		}
	}
	return ""
}

// Cut shortens a clean line to at most width terminal cells, marking the cut with an ellipsis.
func Cut(line string, width int) string {
	if len(line) <= width {
		return line
	}
	// Combining marks take no cells, so the bytes need a bound of their own.
	if limit := width * 16; len(line) > limit {
		line = strings.ToValidUTF8(line[:limit], "") + "…"
	}
	// Truncate takes a keycap, which starts with a digit, for one cell where it has two.
	for room := width; ; {
		cut := ansi.Truncate(line, room, "…")
		over := ansi.StringWidth(cut) - width
		if over <= 0 || room <= 1 {
			return cut
		}
		room = max(room-(over+1)/2, 1)
	}
}

// Sentence gives an error's message a capital, unless it starts with a path, a command or a program's name.
func Sentence(message string) string {
	switch first, _, _ := strings.Cut(message, " "); first {
	case "a", "an", "the", "this", "that", "it", "its", "no", "cannot", "found", "you", "there":
		return strings.ToUpper(message[:1]) + message[1:]
	}
	return message
}

// Age is a duration in its largest unit: 5s, 3m, 2h, 4d.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

// Count is a number with its noun: "1 agent", "3 agents".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Block is Inert for text of several lines: it keeps tabs and spaces of every kind, and makes each line break a newline.
func Block(s string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\r', '\u2028', '\u2029':
			return '\n'
		case '\t':
			return r
		}
		if unicode.Is(unicode.Zs, r) {
			return r
		}
		return inert(r)
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}
