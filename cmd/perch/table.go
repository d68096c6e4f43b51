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
}

func screenOf(out io.Writer) display {
	file, ok := out.(*os.File)
	if !ok {
		return display{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return display{width: width, colour: err == nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

type column struct {
	heading string
	// widest bounds it on a screen; a spare one gives way to the detail on a narrow screen.
	widest int
	spare  bool
	value  func(agent.Agent) string
}

func tableColumns(now time.Time) []column {
	return []column{
		{"ID", 48, false, func(a agent.Agent) string { return string(a.ID) }},
		{"STATE", 8, false, func(a agent.Agent) string { return string(a.State) }},
		{"AGE", 5, false, func(a agent.Agent) string { return text.Age(now.Sub(a.Since)) }},
		{"NAME", 22, false, func(a agent.Agent) string { return a.Name }},
		{"MACHINE", 16, true, func(a agent.Agent) string { return a.Machine }},
		{"ALERTS", 20, false, func(a agent.Agent) string { return a.Marks(now) }},
		{"ACCOUNT", 12, true, func(a agent.Agent) string { return a.Account }},
		{"PLACE", 22, true, func(a agent.Agent) string { return a.Place.String() }},
		{"TASK", 30, true, func(a agent.Agent) string { return a.Title }},
		{"FOLDER", 16, true, agent.Agent.Folder},
	}
}

var groupColours = map[agent.Group]string{
	agent.GroupNeedsYou: "\x1b[1;33m", agent.GroupFinished: "\x1b[32m", agent.GroupEarlier: "\x1b[2m",
}

const (
	gutter      = 2
	leastDetail = 28
)

func renderTable(list agent.Snapshot, now time.Time, d display) string {
	var out strings.Builder
	if len(list.Agents) == 0 {
		out.WriteString("No agents are running.\n")
	} else {
		list.Agents = underParents(list.Agents)
		for i, line := range tableLines(list.Agents, now, d.width) {
			if i > 0 && d.colour && groupColours[list.Agents[i-1].Heading()] != "" {
				line = groupColours[list.Agents[i-1].Heading()] + line + "\x1b[m"
			}
			out.WriteString(line + "\n")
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
		if m.Title == m.Name {
			m.Title = ""
		}
		m.Name = m.Twig + m.Name
		ordered = append(ordered, m.Agent)
	}
	return ordered
}

// tableLines returns the headings, then a line for each agent. A column with nothing in it is left out.
func tableLines(agents []agent.Agent, now time.Time, width int) []string {
	lines := make([]string, len(agents)+1)
	used := 0
	for _, c := range tableColumns(now) {
		cells := []string{c.heading}
		for _, a := range agents {
			cell := c.value(a)
			if width > 0 {
				cell = text.Cut(cell, c.widest)
			}
			cells = append(cells, cell)
		}
		span := gutter + ansi.StringWidth(slices.MaxFunc(cells, func(a, b string) int { return ansi.StringWidth(a) - ansi.StringWidth(b) }))
		if strings.Join(cells[1:], "") == "" || c.spare && width > 0 && used+span+leastDetail > width {
			continue
		}
		used += span
		for i, cell := range cells {
			lines[i] += cell + strings.Repeat(" ", span-ansi.StringWidth(cell))
		}
	}
	lines[0] += "DETAIL"
	for i, a := range agents {
		lines[i+1] = strings.TrimRight(lines[i+1]+a.Status(now), " ")
	}
	for i := range lines {
		if width > 0 {
			lines[i] = text.Cut(lines[i], width)
		}
	}
	return lines
}
