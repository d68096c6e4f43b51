package text

import (
	"strings"
	"unicode"
)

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
