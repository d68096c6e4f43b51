package harness

import (
	"slices"
	"strings"
)

// Indent counts the spaces that a line of a screen begins with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// FromColumn returns a line from that column on. What is cut must be of one cell each, as marks and spaces are.
func FromColumn(line string, column int) string {
	runes := []rune(line)
	return string(runes[min(column, len(runes)):])
}

// ContainsAny reports whether the text has one of the phrases.
func ContainsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// JoinWrapped joins lines that a narrow pane may have wrapped anywhere.
func JoinWrapped(lines []string) string {
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

// Passage returns lines as text, each as trim leaves it, with no run of empty ones.
func Passage(lines []string, trim func(line string) string) string {
	var kept []string
	for _, line := range lines {
		if line = trim(line); line != "" || len(kept) > 0 && kept[len(kept)-1] != "" {
			kept = append(kept, line)
		}
	}
	return strings.TrimRight(strings.Join(kept, "\n"), "\n")
}
