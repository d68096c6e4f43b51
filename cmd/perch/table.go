package main

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"perch/core/agent"
	"perch/core/sys/text"
)

// display is what the output can show. The zero value is a pipe.
type display struct {
	// width is zero when lines need no cutting.
	width  int
	colour bool
	// hidden counts the live rows that are left out.
	hidden int
}

func screenOf(out io.Writer) display {
	file, ok := out.(*os.File)
	if !ok {
		return display{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return display{width: width, colour: err == nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// column is one of the table's. In a pipe each is whole, and in this order.
type column struct {
	heading string
	value   func(agent.Agent) string
	// On a screen, the columns get room by rank, the lowest first, and are from least to widest cells wide.
	rank, least, widest int
	// optional is set for one that is left out where it has no room. Any other then goes on a line under its row.
	optional bool
	// whole is the width of its widest cell, and width what it gets: zero for no room.
	whole, width int
}

func tableColumns(now time.Time, width int) []column {
	nameWidth := max(width/3, 26)
	return []column{
		{heading: "ID", rank: 10, least: 48, widest: 48, optional: true, value: func(a agent.Agent) string { return string(a.ID) }},
		{heading: "STATE", rank: 1, least: 8, widest: 8, value: func(a agent.Agent) string { return string(a.State) }},
		{heading: "AGE", rank: 2, least: 5, widest: 5, value: func(a agent.Agent) string { return text.Age(now.Sub(a.Since)) }},
		{heading: "NAME", least: nameWidth, widest: nameWidth, value: func(a agent.Agent) string { return a.Name }},
		{heading: "MACHINE", rank: 4, least: 12, widest: 32, value: func(a agent.Agent) string { return a.Machine }},
		{heading: "ALERTS", rank: 8, least: 36, widest: 36, value: func(a agent.Agent) string { return a.Marks(now) }},
		{heading: "ACCOUNT", rank: 9, least: 12, widest: 16, value: func(a agent.Agent) string { return a.Account }},
		{heading: "PLACE", rank: 11, least: 22, widest: 22, optional: true, value: func(a agent.Agent) string { return a.Place.String() }},
		{heading: "TASK", rank: 5, least: 24, widest: 40, value: agent.Agent.Task},
		{heading: "FOLDER", rank: 3, least: 12, widest: 24, value: agent.Agent.Folder},
		{heading: "BRANCH", rank: 6, least: 12, widest: 24, value: func(a agent.Agent) string { return a.Branch }},
		{heading: "WINDOW", rank: 7, least: 10, widest: 20, value: func(a agent.Agent) string { return a.Window }},
		{heading: "USAGE", rank: 12, least: 72, widest: 72, optional: true, value: func(a agent.Agent) string { return a.Usage.Describe(now) }},
	}
}

var groupColours = map[agent.Group]string{
	// Orange, since yellow cannot be read on a light terminal.
	agent.GroupNeedsYou: "\x1b[1;38;5;166m", agent.GroupFinished: "\x1b[32m", agent.GroupEarlier: "\x1b[2m",
}

const (
	gutter      = 2
	leastDetail = 40
	// under starts a line that belongs to the row above it.
	under = "  "
)

func renderTable(list agent.Snapshot, now time.Time, d display) string {
	var out strings.Builder
	switch {
	case len(list.Agents) == 0 && d.hidden > 0:
		out.WriteString("No agents to show. --all adds " + text.Count(d.hidden, "hidden one") + ", such as any under ten seconds old.\n")
	case len(list.Agents) == 0:
		out.WriteString("No agents are running.\n")
	default:
		rows := underParents(list.Agents)
		t := newTable(list, rows, now, d.width)
		out.WriteString(t.headings() + "\n")
		for _, a := range rows {
			for _, line := range t.lines(a) {
				if d.colour && groupColours[a.Heading()] != "" {
					line = groupColours[a.Heading()] + line + "\x1b[m"
				}
				out.WriteString(line + "\n")
			}
		}
	}
	for _, q := range list.Quotas {
		out.WriteString(q.Describe(now) + "\n")
	}
	for _, p := range list.Problems {
		out.WriteString("Problem with " + p.Source + ": " + p.Message + "\n")
	}
	return out.String()
}

// underParents orders the agents by family, and draws the tree before their names.
func underParents(agents []agent.Agent) (ordered []agent.Agent) {
	for _, m := range agent.Families(agents) {
		if m.Task() == m.Name {
			m.Title = ""
			m.Request = ""
		}
		m.Name = m.Twig + m.Name
		ordered = append(ordered, m.Agent)
	}
	return ordered
}

// table is the layout of a list for one width, which is zero for a pipe.
type table struct {
	list    agent.Snapshot
	now     time.Time
	width   int
	columns []column
	// detailBeside is set when the detail has room in the row's own line.
	detailBeside bool
}

// newTable leaves out a column with nothing in it.
func newTable(list agent.Snapshot, rows []agent.Agent, now time.Time, width int) table {
	t := table{list: list, now: now, width: width, detailBeside: true}
	for _, c := range tableColumns(now, width) {
		for _, a := range rows {
			c.whole = max(c.whole, ansi.StringWidth(c.value(a)))
		}
		if c.whole > 0 {
			c.whole = max(c.whole, len(c.heading))
			c.width = c.whole
			t.columns = append(t.columns, c)
		}
	}
	if width > 0 {
		t.fit()
	}
	return t
}

// fit shares out the screen. The detail stands beside the columns only if that cuts none of them short.
func (t *table) fit() {
	var ranked []*column
	wanted := leastDetail
	for i := range t.columns {
		c := &t.columns[i]
		ranked = append(ranked, c)
		c.widest = min(c.widest, c.whole)
		c.least = min(c.least, c.widest)
		c.width = 0
		if !c.optional {
			wanted += c.widest + gutter
		}
	}
	slices.SortFunc(ranked, func(a, b *column) int { return a.rank - b.rank })
	t.detailBeside = wanted <= t.width
	room := t.width + gutter
	if t.detailBeside {
		room = t.width - leastDetail
	}
	for _, optional := range []bool{false, true} {
		for _, c := range ranked {
			if c.optional == optional && c.least+gutter <= room {
				c.width = c.least
				room -= c.least + gutter
			}
		}
		for _, c := range ranked {
			if c.width > 0 {
				more := min(c.widest-c.width, room)
				c.width += more
				room -= more
			}
		}
	}
}

func (t table) headings() string {
	return t.line(func(c column) string { return c.heading }, "DETAIL")
}

// lines returns an agent's row, and under it what has no room there.
func (t table) lines(a agent.Agent) []string {
	detail := t.list.Summary(a, t.now)
	lines := []string{t.line(func(c column) string { return c.value(a) }, detail)}
	var rest []string
	for _, c := range t.columns {
		cell := c.value(a)
		if c.width > 0 || c.optional || cell == "" {
			continue
		}
		if last := len(rest) - 1; last >= 0 && ansi.StringWidth(under+agent.Join(rest[last], cell)) <= t.width {
			rest[last] = agent.Join(rest[last], cell)
		} else {
			rest = append(rest, cell)
		}
	}
	if !t.detailBeside && detail != "" {
		rest = append(rest, detail)
	}
	for _, line := range rest {
		lines = append(lines, text.Cut(under+line, t.width))
	}
	return lines
}

func (t table) line(cellOf func(column) string, detail string) string {
	var line strings.Builder
	for _, c := range t.columns {
		if c.width == 0 {
			continue
		}
		cell := cellOf(c)
		if t.width > 0 {
			cell = text.Cut(cell, c.width)
		}
		line.WriteString(cell + strings.Repeat(" ", max(c.width-ansi.StringWidth(cell), 0)+gutter))
	}
	if t.detailBeside {
		line.WriteString(detail)
	}
	whole := strings.TrimRight(line.String(), " ")
	if t.width == 0 {
		return whole
	}
	return text.Cut(whole, t.width)
}
