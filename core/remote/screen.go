package remote

import (
	"regexp"
	"strings"

	"perch/core/sys/text"
)

// mostScreenRows is more than any terminal has.
const mostScreenRows = 500

// cleanScreen leaves what a styled screen is made of: rows of text, and colours. Any other sequence could have
// a grid clear or fill itself at every few bytes, for hours.
func cleanScreen(screen string) string {
	colourOrText := regexp.MustCompile(`\x1b\[[0-9;:]*m|\x1b|[^\x1b]+`)
	screen = colourOrText.ReplaceAllStringFunc(screen, func(part string) string {
		if len(part) > 1 && part[0] == '\x1b' {
			return part
		}
		return text.Block(part)
	})
	rows := strings.Split(screen, "\n")
	return strings.Join(rows[max(len(rows)-mostScreenRows, 0):], "\n")
}
