package opencode

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"perch/core/harness"
)

// cell is one column of a row. OpenCode marks its parts by colour alone, which no text of the agent's can imitate.
type cell struct {
	// char is empty in the right half of a wide character.
	char                   string
	foreground, background uint32
	bold                   bool
}

func (c cell) blank() bool { return c.char == " " }

// row is a line of the screen, or a stretch of one.
type row []cell

// rowsOf returns a screen down to its last row with text.
func rowsOf(d harness.Display) []row {
	_, height := d.Size()
	rows := make([]row, height)
	for y := range rows {
		for _, run := range d.Runs(y) {
			for rest := run.Text; rest != ""; {
				char, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
				rest = rest[len(char):]
				rows[y] = append(rows[y], cell{char, run.Foreground, run.Background, run.Bold})
				if width > 1 {
					rows[y] = append(rows[y], cell{"", run.Foreground, run.Background, run.Bold})
				}
			}
		}
	}
	return harness.TrimEnd(rows)
}

// String leaves out the blanks at the right.
func (r row) String() string {
	var line strings.Builder
	for _, c := range r {
		line.WriteString(c.char)
	}
	return strings.TrimRight(line.String(), " ")
}

func (r row) text() string { return strings.TrimSpace(r.String()) }

// indent is the column of the first character, and -1 in a blank row.
func (r row) indent() int { return slices.IndexFunc(r, func(c cell) bool { return !c.blank() }) }

func (r row) blank() bool { return r.indent() < 0 }

func (r row) blankFrom(column int) bool { return r[min(max(column, 0), len(r)):].blank() }

// at is a plain blank outside the row.
func (r row) at(column int) cell {
	if column < 0 || column >= len(r) {
		return cell{char: " "}
	}
	return r[column]
}

func (r row) first() cell { return r.at(r.indent()) }

// margin is the background that the row begins on.
func (r row) margin() uint32 { return r.at(0).background }

// split returns the stretches of text that have at least that many blanks between them.
func (r row) split(gap int) (parts []row) {
	start, end := -1, 0
	for x, c := range r {
		if c.blank() {
			continue
		}
		if start >= 0 && x-end >= gap {
			parts = append(parts, r[start:end])
			start = -1
		}
		if start < 0 {
			start = x
		}
		end = x + 1
	}
	if start >= 0 {
		parts = append(parts, r[start:end])
	}
	return parts
}

// isRule is true of a row that only draws a line.
func (r row) isRule() bool {
	return !r.blank() && strings.Trim(r.text(), "╹▀▄─━═╌") == ""
}

// block is the text of rows, without the indentation that they share.
func block(rows []row) string {
	shared := -1
	for _, r := range rows {
		if !r.blank() && (shared < 0 || r.indent() < shared) {
			shared = r.indent()
		}
	}
	lines := make([]string, len(rows))
	for y, r := range rows {
		if !r.blank() {
			lines[y] = r[shared:].String()
		}
	}
	return strings.Join(lines, "\n")
}

// lastText is the index of the last row that is not blank, or -1.
func lastText(rows []row) int { return len(harness.TrimEnd(rows)) - 1 }
