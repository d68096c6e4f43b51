package harness

import (
	"fmt"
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
		line = trim(line)
		if line != "" || len(kept) > 0 && kept[len(kept)-1] != "" {
			kept = append(kept, line)
		}
	}
	return strings.TrimRight(strings.Join(kept, "\n"), "\n")
}

// Plain is text as it is compared with a program's wording: on one line, in lower case.
func Plain(lines ...string) string { return strings.ToLower(JoinWrapped(lines)) }

// Mentions reports whether the text has one of the lower-case phrases, in any case.
func Mentions(text string, phrases ...string) bool {
	return ContainsAny(strings.ToLower(text), phrases...)
}

// StartsWith reports whether the text starts with one of the lower-case phrases, in any case.
func StartsWith(text string, phrases ...string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(lower, phrase) })
}

// IsBlank reports whether a line has only spaces.
func IsBlank(line string) bool { return strings.TrimSpace(line) == "" }

// WithoutMargin takes off the indentation that all lines share, and says how wide that was.
func WithoutMargin(lines []string) (moved []string, margin int) {
	margin = -1
	for _, line := range lines {
		if !IsBlank(line) && (margin < 0 || Indent(line) < margin) {
			margin = Indent(line)
		}
	}
	margin = max(margin, 0)
	return Outdent(lines, margin), margin
}

// Outdent takes up to that many spaces off each line.
func Outdent(lines []string, columns int) []string {
	moved := make([]string, len(lines))
	for y, line := range lines {
		moved[y] = line[min(columns, Indent(line)):]
	}
	return moved
}

// LastIndex returns the place of the last row that matches, or -1.
func LastIndex[R any](rows []R, matches func(R) bool) int {
	for y, row := range slices.Backward(rows) {
		if matches(row) {
			return y
		}
	}
	return -1
}

// CutLast splits rows around the last one that matches. With none, all of them are after.
func CutLast[R any](rows []R, matches func(R) bool) (before, after []R, found bool) {
	y := LastIndex(rows, matches)
	return rows[:max(y, 0)], rows[y+1:], y >= 0
}

// Without returns the rows that do not match.
func Without[R any](rows []R, matches func(R) bool) []R {
	return slices.DeleteFunc(slices.Clone(rows), matches)
}

// Texts returns the text of each row.
func Texts[R fmt.Stringer](rows []R) []string {
	lines := make([]string, len(rows))
	for y, row := range rows {
		lines[y] = row.String()
	}
	return lines
}

// Words is the text of rows on one line.
func Words[R fmt.Stringer](rows []R) string { return JoinWrapped(Texts(rows)) }

func isBlankRow[R fmt.Stringer](row R) bool { return IsBlank(row.String()) }

// TrimEnd leaves out the blank rows at the end.
func TrimEnd[R fmt.Stringer](rows []R) []R {
	return rows[:LastIndex(rows, func(row R) bool { return !isBlankRow(row) })+1]
}

// Trim leaves out the blank rows at both ends.
func Trim[R fmt.Stringer](rows []R) []R {
	for len(rows) > 0 && isBlankRow(rows[0]) {
		rows = rows[1:]
	}
	return TrimEnd(rows)
}

// FirstParagraph returns the rows down to the first blank one, and the rest. Both are trimmed.
func FirstParagraph[R fmt.Stringer](rows []R) (paragraph, rest []R) {
	rows = Trim(rows)
	end := slices.IndexFunc(rows, isBlankRow)
	if end < 0 {
		return rows, nil
	}
	return rows[:end], Trim(rows[end:])
}

// LastParagraph returns the last run of rows with text, and all before it.
func LastParagraph[R fmt.Stringer](rows []R) (before, paragraph []R) {
	rows = TrimEnd(rows)
	start := LastIndex(rows, isBlankRow) + 1
	return rows[:start], rows[start:]
}
