package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
