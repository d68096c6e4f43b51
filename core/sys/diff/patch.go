package diff

import (
	"fmt"
	"slices"
	"strings"
)

// Complete reports whether its Patch has all of the change.
func (c Change) Complete() bool {
	return !c.Opaque && !slices.ContainsFunc(c.Hunks, func(h Hunk) bool { return h.At == nowhere })
}

// Patch writes the change as git would, less any lines that are not known or have no place. Its paths must be relative, with slashes.
func (c Change) Patch() string {
	var header, body strings.Builder
	grown := 0
	for _, wide := range c.Hunks {
		if wide.At == nowhere {
			continue
		}
		for _, h := range wide.narrowed() {
			fmt.Fprintf(&body, "@@ -%s +%s @@\n", span(max(h.At-grown, 0), len(h.Old)), span(h.At, len(h.New)))
			h.write(&body)
			grown += len(h.New) - len(h.Old)
		}
	}
	before, after := quoted("a/"+c.source()), quoted("b/"+c.Path)
	fmt.Fprintf(&header, "diff --git %s %s\n", before, after)
	switch {
	case c.From != "":
		fmt.Fprintf(&header, "rename from %s\nrename to %s\n", quoted(c.From), quoted(c.Path))
	case c.Opaque, body.Len() == 0 && !c.Created && !c.Deleted:
		return ""
	case c.Created:
		header.WriteString("new file mode 100644\n")
		before = "/dev/null"
	case c.Deleted:
		header.WriteString("deleted file mode 100644\n")
		after = "/dev/null"
	}
	if body.Len() > 0 {
		fmt.Fprintf(&header, "--- %s\n+++ %s\n", delimited(before), delimited(after))
	}
	return header.String() + body.String()
}

func span(at, lines int) string {
	if lines == 1 {
		return fmt.Sprint(at + 1)
	}
	return fmt.Sprintf("%d,%d", at+min(lines, 1), lines)
}

func (h Hunk) write(out *strings.Builder) {
	marked := func(mark string, lines []string) {
		for _, line := range lines {
			out.WriteString(mark + line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	kept, _ := h.kept()
	var next pair
	for _, p := range kept {
		marked("-", h.Old[next.old:p.old])
		marked("+", h.New[next.new:p.new])
		marked(" ", h.Old[p.old:p.old+1])
		next = pair{p.old + 1, p.new + 1}
	}
	marked("-", h.Old[next.old:])
	marked("+", h.New[next.new:])
}

// quoted spells a name as git does with core.quotePath off.
func quoted(name string) string {
	var spelled strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			spelled.WriteString(`\` + string(b))
		case b < ' ' || b == 0x7f:
			fmt.Fprintf(&spelled, `\%03o`, b)
		default:
			spelled.WriteByte(b)
		}
	}
	if spelled.Len() == len(name) {
		return name
	}
	return `"` + spelled.String() + `"`
}

// delimited ends a name that has a space with a tab, so that what follows the space is not taken for a date.
func delimited(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
