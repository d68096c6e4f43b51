package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Decode turns the bytes of a person's file into text. They are UTF-8 unless a byte-order mark says UTF-16.
// A byte that is not UTF-8 is left as it is, for BadLines to find.
func Decode(content []byte) string {
	// Neither decoder can fail on input that is whole.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return string(decoded)
}

// BadLines returns the numbers, from 1, of the lines that hold a byte that is not UTF-8.
func BadLines(s string) (numbers []int) {
	for i, line := range strings.Split(s, "\n") {
		if !utf8.ValidString(line) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// plainMarks undoes what word processors and web pages make of quotes, dashes and dots, and drops what they hide in text.
var plainMarks = strings.NewReplacer(
	"‘", "'", "’", "'", "‚", "'", "ʼ", "'", "“", `"`, "”", `"`, "„", `"`,
	"\u2010", "-", "\u2011", "-", "–", "-", "—", "-", "…", "...",
	"\u00AD", "", "\u200B", "", "\u2060", "", "\uFE0F", "",
)

// Fold returns the form in which to compare what a person typed. Texts fold alike if they differ only in
// letter case, in spaces, in the style of their quotes and dashes, or in how their accents are stored.
func Fold(s string) string {
	// Some letters have two lower cases, such as σ and ς.
	s = strings.ToLower(strings.ToUpper(s))
	return norm.NFC.String(Line(plainMarks.Replace(s)))
}
