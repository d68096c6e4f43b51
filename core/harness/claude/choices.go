package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

// deepestMark is the indentation of the highlight's mark in a plan. An option's further lines are all deeper.
const deepestMark = 4

// list is the options on a screen.
type list struct {
	rows []row
	// first is the line where it starts; footer is what follows it.
	first  int
	footer string
	// scrolled is set when some options are off the screen.
	scrolled bool
	// onSubmit is set when the highlight is on the row that ends a page of boxes to tick.
	onSubmit bool
}

// row is an option as drawn.
type row struct {
	number  int
	current bool
	lines   []string
	// grey is the first of its lines that is in the colour of its number, and so a description.
	grey int
}

func (r row) text() string { return harness.Words(r.lines) }

// choices reads a prompt or a dialog.
func (s screen) choices() harness.View {
	mark := s.above(len(s.lines), func(line string) bool {
		return harness.Indent(line) <= deepestMark && strings.HasPrefix(line[harness.Indent(line):], "❯ ")
	})
	if mark < 0 {
		return harness.View{}
	}
	column := harness.Indent(s.lines[mark])
	l, numbered := s.list(mark, column, numberAt)
	if !numbered {
		var ok bool
		if l, ok = s.list(mark, column, yesOrNoAt); !ok {
			return harness.View{}
		}
	}
	var view harness.View
	if column == 0 {
		view = s.question(l)
	} else {
		view = s.approval(l, numbered)
	}
	current := slices.IndexFunc(view.Prompt.Options, func(o harness.Option) bool { return o.Current })
	for i := range view.Prompt.Options {
		if view.Prompt.Options[i].Toward = harness.Down; i < current || current < 0 {
			view.Prompt.Options[i].Toward = harness.Up
		}
	}
	view.Prompt.Partial = view.Prompt.Partial || l.scrolled
	return view
}

// An optionStart reads the line that begins an option, from its number on. The number is zero where options have none.
type optionStart func(line string) (number int, label string, ok bool)

func numberAt(line string) (int, string, bool) {
	digit, label, _ := strings.Cut(line, ".")
	number, err := strconv.Atoi(digit)
	return number, strings.TrimPrefix(label, " "), err == nil && len(digit) == 1 && number > 0 && (label == "" && digit != line || strings.HasPrefix(label, " "))
}

func yesOrNoAt(line string) (int, string, bool) {
	return 0, line, says(line, "Yes") || says(line, "No")
}

func says(label, word string) bool {
	return label == word || strings.HasPrefix(label, word+",") || strings.HasPrefix(label, word+" ")
}

// list reads the options around the highlight, whose mark is in that column.
func (s screen) list(mark, column int, start optionStart) (l list, ok bool) {
	margin := func(y int) string {
		return strings.TrimSpace(strings.TrimSuffix(s.lines[y], harness.From(s.lines[y], column+markWidth)))
	}
	begins := func(y int) (int, string, bool) {
		number, label, ok := start(harness.From(s.lines[y], column+markWidth))
		return number, label, ok && slices.Contains([]string{"", "❯", "↑", "↓"}, margin(y))
	}
	// In a question a rule stands before the last option, and a typed answer can hold empty lines.
	inside := func(y int) bool {
		_, _, begun := begins(y)
		return begun || y == mark || harness.Indent(s.lines[y]) >= column+markWidth || column == 0 && isRule(s.lines[y])
	}
	l.first = -1
	for y := mark; y >= 0 && (inside(y) || s.lines[y] == "" && column == 0); y-- {
		if number, _, begun := begins(y); begun {
			if l.first = y; number == 1 || margin(y) == "↑" {
				break
			}
		}
	}
	if l.first < 0 {
		return l, false
	}
	end := l.first
	for y := l.first; y < len(s.lines); y++ {
		if s.lines[y] == "" {
			continue
		}
		// After an empty line, only what is as deep as a label still belongs to an option.
		_, _, begun := begins(y)
		if !inside(y) || y > end && !begun && column > 0 && harness.Indent(s.lines[y]) <= column+markWidth {
			break
		}
		end = y + 1
		l.scrolled = l.scrolled || margin(y) == "↑" || margin(y) == "↓"
		if number, label, begun := begins(y); begun {
			l.rows = append(l.rows, row{number: cmp.Or(number, len(l.rows)+1), current: y == mark, lines: []string{label}})
		} else if y == mark {
			l.onSubmit = slices.Contains([]string{"Submit", "Next"}, strings.TrimSpace(harness.From(s.lines[y], markWidth)))
		} else if last := &l.rows[len(l.rows)-1]; !isRule(s.lines[y]) {
			if last.grey == 0 && s.colour(y, false) == s.colour(l.first, true) {
				last.grey = len(last.lines)
			}
			last.lines = append(last.lines, strings.TrimSpace(s.lines[y]))
		}
	}
	l.footer = harness.Words(s.lines[end:])
	// A rule with anything under it begins another part of the screen, and makes this a quotation.
	quoted := slices.ContainsFunc(s.lines[end:max(end, len(s.lines)-1)], isTopEdge)
	return l, !quoted && len(l.rows) > 1 && end > mark && s.nearBottom(end) && l.inOrder()
}

func (l list) inOrder() bool {
	for i, r := range l.rows {
		rising := i == 0 || r.number > l.rows[i-1].number
		if !rising || !l.scrolled && r.number != i+1 {
			return false
		}
	}
	return true
}

// colour is that of a line's first word, or of its first full stop.
func (s screen) colour(y int, ofNumber bool) uint32 {
	for _, run := range s.Runs(y) {
		if strings.TrimSpace(run.Text) != "" && (!ofNumber || strings.Contains(run.Text, ".")) {
			return run.Foreground
		}
	}
	return 0
}

func digit(number int) harness.Key { return harness.Key(strconv.Itoa(number)) }

// asField makes an option of a field that shows a placeholder while it is empty.
func asField(o *harness.Option, shown, placeholder string) {
	o.Label, o.Description, o.Editing = placeholder, "", o.Current
	start, cut := strings.CutSuffix(shown, "…")
	if empty := strings.TrimSuffix(shown, ".") == strings.TrimSuffix(placeholder, ".") || cut && strings.HasPrefix(placeholder, start); !empty {
		o.Draft = shown
	}
}

// passage returns lines as text, without their margin and the bar beside a long passage.
func passage(lines []string, margin int) string {
	return harness.Passage(lines, func(line string) string {
		line = line[min(harness.Indent(line), margin):]
		if line == "│" || strings.HasPrefix(line, "│ ") {
			return harness.From(line, markWidth)
		}
		return line
	})
}
