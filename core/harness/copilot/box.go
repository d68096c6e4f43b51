package copilot

import (
	"regexp"
	"slices"
	"strings"

	"perch/core/harness"
)

// A box that takes text stands between two rules. On a terminal that tells its colours it is a shaded
// band instead, mostly with a rail at its left. With --screen-reader, words stand for its mark.
const (
	boxMark       = "❯"
	rail          = "┃"
	spokenBoxMark = "Start of Prompt Indicator"
	// tallestFooter allows for a status line of the person's own.
	tallestFooter = 8
)

var (
	busyHint = regexp.MustCompile(`esc esc|esc again to (interrupt|edit|cancel|stop)|cancelling`)
	// argumentHint follows a command that stands on its own.
	argumentHint = regexp.MustCompile(`^(/\S+) [\[<].*[\]>]$`)
)

func isTopEdge(line string) bool {
	return isRule(line) || strings.HasPrefix(strings.TrimPrefix(line, "╻"), "▄▄")
}

func isBottomEdge(line string) bool {
	return isRule(line) || strings.HasPrefix(strings.TrimPrefix(line, "╹"), "▀▀")
}

// box reads the input box, which has only a footer below it.
func (s screen) box() harness.View {
	bottom := lastIndex(s.lines, isBottomEdge)
	// A rule may also close the footer, or divide it.
	for bottom > 0 && len(s.lines)-bottom-1 <= tallestFooter {
		footer := s.lines[bottom+1:]
		_, draft, found := cutField(s.lines[:bottom+1])
		switch {
		case slices.ContainsFunc(footer, startsOption), slices.ContainsFunc(footer, isFrameTop):
			return harness.View{}
		case found && len(footer) > 0:
			return harness.View{Shows: harness.ShowsBox, Box: s.boxWith(draft, plain(footer...))}
		}
		bottom = lastIndex(s.lines[:bottom], isBottomEdge)
	}
	return harness.View{}
}

func (s screen) boxWith(draft harness.Field, footer string) harness.Box {
	box := harness.Box{Field: draft, Submit: enqueue, Busy: busyHint.MatchString(footer)}
	if draft.Draft != "" {
		box.Interrupt = interruptKeepingDraft
	}
	switch {
	case s.inSidebar:
		box.EnterMode, box.LeaveMode = harness.Right, harness.Right
	case strings.HasPrefix(footer, "-- normal"):
		box.EnterMode = "i"
	case strings.HasPrefix(footer, "-- insert") && draft.Draft == "":
		box.LeaveMode = harness.Escape
	}
	return box
}

// cutField takes a box that takes text off the end of lines.
func cutField(lines []string) (above []string, f harness.Field, found bool) {
	last := len(lines) - 1
	if last < 0 || !isBottomEdge(lines[last]) {
		return nil, f, false
	}
	above, rows, found := cutLast(lines[:last], isTopEdge)
	if !found || len(rows) == 0 {
		return nil, f, false
	}
	rows, markHeight := cutMark(rows)
	f = field(rows)
	if f.Draft == "" {
		f.Draft = strings.Repeat("\n", len(rows)-markHeight)
	}
	return above, f, markHeight > 0
}

// cutMark is cutLeftLabel for any of the box's marks. That of shell mode counts as typed.
func cutMark(rows []string) (rest []string, height int) {
	first := strings.TrimSpace(rows[0])
	switch {
	case strings.HasPrefix(first, "!"):
		return rows, 1
	case strings.HasPrefix(first, boxMark):
		return slices.Concat([]string{strings.TrimPrefix(first, boxMark)}, rows[1:]), 1
	case strings.HasPrefix(first, rail):
		for _, row := range rows {
			rest = append(rest, strings.TrimPrefix(row, rail))
		}
		return rest, 1
	}
	return cutLeftLabel(rows, spokenBoxMark)
}

// field reads rows that hold only what is typed.
func field(rows []string) harness.Field {
	var typed []string
	for _, row := range rows {
		typed = append(typed, strings.TrimSpace(row))
	}
	draft := argumentHint.ReplaceAllString(strings.TrimSpace(strings.Join(typed, "\n")), "$1")
	return harness.Field{Draft: draft, Folded: harness.ContainsAny(harness.JoinWrapped(typed), "[Paste #", "[Saved pasted content")}
}
