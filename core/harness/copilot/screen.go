package copilot

import (
	"slices"
	"strings"

	"perch/core/harness"
	"perch/core/term/grid"
)

// The screen is read from the bottom up. The conversation above is always indented,
// so it cannot pass for the edges and frames that the program draws from the left margin.

// screen is what stands beside the sidebar, or everything if that is closed.
type screen struct {
	lines []string
	// styles holds the style in which each line begins.
	styles []grid.Run
	// inSidebar is set when the sidebar has the keyboard. It then shows its own hints in its last row.
	inSidebar bool
}

// View implements harness.Driver.
func (driver) View(d harness.Display) harness.View {
	s := readScreen(d.Grid)
	for _, read := range []func() harness.View{s.framedList, s.bareList, s.form, s.box} {
		if v := read(); v.Shows != harness.ShowsOther {
			return v.Coherent()
		}
	}
	return harness.View{}
}

func readScreen(g *grid.Grid) screen {
	height := max(1, strings.Count(g.Text(), "\n"))
	from := sidebarWidth(g, height)
	s := screen{inSidebar: from > 0 && cellText(g, height-1, 0, from-1) != ""}
	columns, _ := g.Size()
	margin := columns
	for y := range height {
		line := cellText(g, y, from, columns)
		if line != "" {
			margin = min(margin, harness.Indent(line))
		}
		s.lines = append(s.lines, line)
		s.styles = append(s.styles, firstStyle(g.Runs(y), line))
	}
	for y, line := range s.lines {
		s.lines[y] = harness.FromColumn(line, margin)
	}
	for len(s.lines) > 1 && isBlank(s.lines[len(s.lines)-1]) {
		s.lines = s.lines[:len(s.lines)-1]
	}
	return s
}

// sidebarWidth counts the columns up to and with the divider, which alone runs through every row.
func sidebarWidth(g *grid.Grid, height int) int {
	for x := range g.Line(height - 1).Cells {
		y := 0
		for y < height && cellText(g, y, x, x+1) == "│" {
			y++
		}
		if y == height {
			return x + 1
		}
	}
	return 0
}

func cellText(g *grid.Grid, y, from, to int) string {
	cells := g.Line(y).Cells
	var text []byte
	for _, cell := range cells[min(from, len(cells)):min(to, len(cells))] {
		text = g.Table().AppendText(text, cell)
	}
	return strings.TrimRight(string(text), " ")
}

// firstStyle searches from the right, since the sidebar's runs come first.
func firstStyle(runs []grid.Run, line string) grid.Run {
	for _, run := range slices.Backward(runs) {
		text := strings.TrimSpace(run.Text)
		if text != "" && strings.HasPrefix(strings.TrimSpace(line), text) {
			return run
		}
	}
	return grid.Run{}
}

func isRule(line string) bool { return strings.HasPrefix(line, "──") }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// lastIndex returns the place of the last line that matches, or -1.
func lastIndex(lines []string, matches func(string) bool) int {
	for y, line := range slices.Backward(lines) {
		if matches(line) {
			return y
		}
	}
	return -1
}

// cutLast splits lines around the last one that matches. With none, all of them are after.
func cutLast(lines []string, matches func(string) bool) (before, after []string, found bool) {
	y := lastIndex(lines, matches)
	return lines[:max(y, 0)], lines[y+1:], y >= 0
}

// plain is text as it is compared: on one line, in lower case.
func plain(lines ...string) string { return strings.ToLower(harness.JoinWrapped(lines)) }

// cutLeftLabel takes a label off the start of rows, and says how many rows it took up. In a narrow pane
// Copilot CLI 1.0.102 wraps a label in a column of its own, beside the text, which may cover its last letter.
// With no such label, rows are unchanged.
func cutLeftLabel(rows []string, label string) (rest []string, height int) {
	rest = slices.Clone(rows)
	for y, row := range rows {
		row = strings.TrimLeft(row, " ")
		n := min(len(row), len(label))
		for n > 0 && !strings.EqualFold(row[:n], label[:n]) {
			n--
		}
		if n == 0 {
			break
		}
		rest[y], label = row[n:], strings.TrimSpace(label[n:])
		if len(label) <= 1 {
			return rest, y + 1
		}
	}
	return rows, 0
}

// cutRightLabel is cutLeftLabel for a label at the end of rows.
func cutRightLabel(rows []string, label string) (rest []string, found bool) {
	for first := range rows {
		rest = slices.Clone(rows)
		left := label
		for y := first; y < len(rows); y++ {
			row := rows[y]
			n := min(len(row), len(left))
			for n > 0 && !strings.EqualFold(row[len(row)-n:], left[:n]) {
				n--
			}
			if n == 0 {
				break
			}
			rest[y], left = row[:len(row)-n], strings.TrimSpace(left[n:])
			if left == "" {
				return rest, true
			}
		}
	}
	return rows, false
}
