package diff

import (
	"slices"
	"strings"
)

// Restore takes from the files as they are now what records leave out: carriage returns, indentation, and the place of each hunk,
// which somebody else's lines may have moved. It undoes the changes in turn, the last first, and takes no change from a file.
// Read returns nothing for a file that it cannot read.
func Restore(changes []Change, read func(path string) string) []Change {
	changes = slices.Clone(changes)
	contents := map[string][]string{}
	for i := len(changes) - 1; i >= 0; i-- {
		c := &changes[i]
		lines, known := contents[c.Path]
		if !known {
			lines = split(read(c.Path))
		}
		contents[c.Path] = nil
		contents[c.source()] = c.undo(lines)
	}
	return changes
}

// undo fits the change to the lines that it led to, as far as they still show it, and returns those from before it.
func (c *Change) undo(lines []string) (before []string) {
	c.Hunks = slices.Clone(c.Hunks)
	respell := func(line string) string { return line }
	if usesCRLF(lines) && !slices.ContainsFunc(c.Hunks, Hunk.hasCRLF) {
		respell = withCRLF
	}
	// The lines that were replaced are no longer in the file, but the call may have spelled them.
	var said, actual []string
	for _, line := range c.Spelled {
		said = append(said, respell(strings.ReplaceAll(indentation(line), "\t", "  ")+unindented(line)))
		actual = append(actual, respell(line))
	}
	tabs, allFound := indentsWithTabs(lines), true
	for i := len(c.Hunks) - 1; i >= 0; i-- {
		h := c.Hunks[i].mapped(respell)
		c.Hunks[i] = h
		if c.whole {
			return h.Old
		}
		if h.At == nowhere {
			return c.place(h, lines)
		}
		at, found := h.find(lines, c.Loose)
		switch {
		case found && c.Loose:
			exact := lines[at : at+len(h.New)]
			h = h.reindented(slices.Concat(said, h.New), slices.Concat(actual, exact), tabs)
			h = withExact(h, c.Hunks[i], exact)
		case c.Loose:
			h = h.reindented(said, actual, tabs)
		}
		if found {
			lines = slices.Concat(lines[:at], h.Old, lines[at+len(h.New):])
			// One that was cut from a whole file keeps its place in that.
			if c.before == 0 {
				h.At = at
			}
		}
		c.Hunks[i] = h
		allFound = allFound && found
	}
	c.Loose = c.Loose && !allFound
	slices.SortStableFunc(c.Hunks, func(a, b Hunk) int { return a.At - b.At })
	return lines
}

// withExact gives a reindented hunk the file's own lines, on both sides for those that the recorded hunk keeps.
func withExact(h, recorded Hunk, exact []string) Hunk {
	h.New = slices.Clone(exact)
	kept, _ := recorded.kept()
	for _, p := range kept {
		h.Old[p.old] = exact[p.new]
	}
	return h
}

func withCRLF(line string) string { return strings.Replace(line, "\n", "\r\n", 1) }

func (h Hunk) hasCRLF() bool {
	return slices.ContainsFunc(slices.Concat(h.Old, h.New), func(line string) bool { return strings.HasSuffix(line, "\r\n") })
}

// usesCRLF goes by most of the lines.
func usesCRLF(lines []string) bool {
	balance := 0
	for _, line := range lines {
		if strings.HasSuffix(line, "\r\n") {
			balance++
		} else if strings.HasSuffix(line, "\n") {
			balance--
		}
	}
	return balance > 0
}

// find returns the nearest place that has the hunk's new lines.
func (h Hunk) find(lines []string, loose bool) (at int, found bool) {
	last := len(lines) - len(h.New)
	for away := 0; away <= last; away++ {
		for _, at := range []int{min(h.At, last) + away, min(h.At, last) - away} {
			if at >= 0 && at <= last && alike(h.New, lines[at:at+len(h.New)], loose) {
				return at, len(h.New) > 0 || len(lines) == 0
			}
		}
	}
	return 0, false
}

// place finds replaced text by what took its place, if the file has that just once.
func (c *Change) place(h Hunk, lines []string) (before []string) {
	after, replacement := join(lines), join(h.New)
	if replacement == "" || strings.Count(after, replacement) != 1 {
		return lines
	}
	before = split(strings.Replace(after, replacement, join(h.Old), 1))
	c.Hunks = Change{whole: true, Hunks: []Hunk{{Old: before, New: lines}}}.Narrowed().Hunks
	return before
}
