package claude

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

// deepestMark bounds the indentation of the highlight's mark.
const deepestMark = 6

var moreOptions = regexp.MustCompile(`(?i)\d more options?\b`)

// list is the options on a screen.
type list struct {
	rows []row
	// first is the line where it starts; footer is what follows it.
	first int
	// column is that of the highlight's mark.
	column int
	// grey is the colour of the options' numbers, which descriptions have too.
	grey   uint32
	footer string
	// scrolled is set when some options are off the screen, and moreBelow when the last ones are.
	scrolled, moreBelow bool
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
	// ghostly is set when it shows a placeholder.
	ghostly bool
}

func (r row) text() string { return harness.JoinWrapped(r.lines) }

// choices reads a prompt or a dialog.
func (s screen) choices() harness.View {
	mark := s.highlight()
	if mark < 0 {
		return harness.View{}
	}
	l, numbered := s.list(mark, numberAt)
	if !numbered {
		var ok bool
		l, ok = s.list(mark, yesOrNoAt)
		if !ok {
			return harness.View{}
		}
	}
	view, isQuestion := s.question(l)
	// A past message has its mark at the left edge too, so only a question may have it there.
	if !isQuestion && l.column > 0 {
		view = s.approval(l, numbered)
	}
	current := slices.IndexFunc(view.Prompt.Options, func(o harness.Option) bool { return o.Current })
	for i := range view.Prompt.Options {
		view.Prompt.Options[i].Toward = harness.Down
		if i < current || current < 0 {
			view.Prompt.Options[i].Toward = harness.Up
		}
	}
	view.Prompt.Partial = view.Prompt.Partial || l.scrolled
	return view
}

// highlight returns the line with the highlight's mark, or -1. A mark within the text of an option is deeper than the option's own.
func (s screen) highlight() int {
	marked := func(line string) bool {
		return harness.Indent(line) <= deepestMark && strings.HasPrefix(strings.TrimSpace(line), "❯ ")
	}
	mark := s.above(len(s.lines), marked)
	for y := mark - 1; y >= 0; y-- {
		line := s.lines[y]
		if line == "" || harness.Indent(line) >= harness.Indent(s.lines[mark]) {
			continue
		}
		if marked(line) && harness.Indent(line) > 0 || strings.HasPrefix(line, "❯ ") && s.above(y, isTabs) > s.above(y, isTopEdge) {
			return y
		}
		if harness.Indent(line) < markWidth {
			break
		}
	}
	return mark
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
	first, _, _ := strings.Cut(strings.ReplaceAll(label, ",", " "), " ")
	return strings.EqualFold(first, word)
}

// list reads the options around the highlight.
func (s screen) list(mark int, start optionStart) (l list, ok bool) {
	l.column = harness.Indent(s.lines[mark])
	labels := l.column + markWidth
	margin := func(y int) string {
		return strings.TrimSpace(strings.TrimSuffix(s.lines[y], harness.FromColumn(s.lines[y], labels)))
	}
	begins := func(y int) (int, string, bool) {
		number, label, ok := start(harness.FromColumn(s.lines[y], labels))
		return number, label, ok && slices.Contains([]string{"", "❯", "↑", "↓"}, margin(y))
	}
	// A rule can stand between options, and a typed answer can hold empty lines.
	inside := func(y int) bool {
		_, _, begun := begins(y)
		return begun || y == mark || harness.Indent(s.lines[y]) >= labels || isRule(s.lines[y]) || s.lines[y] == ""
	}
	l.first = -1
	for y := mark; y >= 0 && inside(y); y-- {
		number, _, begun := begins(y)
		if begun {
			l.first = y
		}
		if begun && (number == 1 || margin(y) == "↑") {
			break
		}
	}
	if l.first < 0 {
		return l, false
	}
	l.grey = s.colourAt(l.first, func(run string) bool { return strings.Contains(run, ".") })
	end := l.first
	for y := l.first; y < len(s.lines) && inside(y); y++ {
		if s.lines[y] == "" || isRule(s.lines[y]) {
			continue
		}
		number, label, begun := begins(y)
		// After a gap, only what is deeper than a number still belongs to an option.
		if y > end && !begun && y != mark && harness.Indent(s.lines[y]) <= labels && strings.TrimSpace(s.lines[y]) != chatLabel {
			break
		}
		end = y + 1
		l.moreBelow = l.moreBelow || margin(y) == "↓"
		l.scrolled = l.scrolled || l.moreBelow || margin(y) == "↑"
		switch {
		case begun:
			_, ghostly := s.withoutGhost(y)
			ghostly = ghostly || y != mark && s.allGrey(y, l.grey)
			l.rows = append(l.rows, row{number: cmp.Or(number, len(l.rows)+1), current: y == mark, lines: []string{label}, ghostly: ghostly})
		case y == mark:
			l.onSubmit = isSubmitRow(harness.FromColumn(s.lines[y], labels))
		default:
			last := &l.rows[len(l.rows)-1]
			if last.grey == 0 && s.colour(y) == l.grey {
				last.grey = len(last.lines)
			}
			last.lines = append(last.lines, strings.TrimSpace(s.lines[y]))
		}
	}
	l.footer = harness.JoinWrapped(slices.DeleteFunc(slices.Clone(s.lines[end:]), isRule))
	if moreOptions.MatchString(l.footer) && margin(l.first) != "↑" {
		l.scrolled, l.moreBelow = true, true
	}
	// A rule may part a prompt's options from its hints.
	if next := slices.IndexFunc(s.lines[end:], isDrawn); next >= 0 && isRule(s.lines[end+next]) && s.framed(l) {
		end += next + 1
	}
	return l, s.isFooter(end) && len(l.rows) > 1 && end > mark && l.inOrder()
}

// framed reports whether the options have a rule above them, with nothing of the conversation in between.
func (s screen) framed(l list) bool {
	top := s.above(l.first, isTopEdge)
	return top >= 0 && top > s.above(l.first, func(line string) bool { return strings.HasPrefix(line, "●") || strings.HasPrefix(line, "❯") })
}

// isSubmitRow is the row that ends a page of boxes to tick.
func isSubmitRow(label string) bool {
	return slices.Contains([]string{"submit", "next"}, strings.ToLower(strings.TrimSpace(label)))
}

// allGrey reports whether a line ends in the colour of the options' numbers, as a field does while it is empty and not highlighted.
func (s screen) allGrey(y int, grey uint32) bool {
	var last uint32
	for _, run := range s.Runs(y) {
		if strings.TrimSpace(run.Text) != "" {
			last = run.Foreground
		}
	}
	return grey != 0 && last == grey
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

func digit(number int) harness.Key { return harness.Key(strconv.Itoa(number)) }

// asField makes an option of a field, which shows a placeholder while it is empty. Without styles, only its words tell that from a draft.
func asField(o *harness.Option, r row, shown, placeholder string) {
	o.Label, o.Description, o.Editing = placeholder, "", o.Current
	start, cut := strings.CutSuffix(strings.ToLower(shown), "…")
	start, usual := strings.TrimSuffix(start, "."), strings.TrimSuffix(strings.ToLower(placeholder), ".")
	worded := start == usual || start == usual+" else" || cut && strings.HasPrefix(usual+" else", start)
	if !worded && !r.ghostly {
		o.Draft = shown
	}
}

// passage returns lines as text, without their margin and the bar beside a long passage.
func passage(lines []string, margin int) string {
	return harness.Passage(lines, func(line string) string {
		line = line[min(harness.Indent(line), margin):]
		if line == "│" || strings.HasPrefix(line, "│ ") {
			return harness.FromColumn(line, markWidth)
		}
		return line
	})
}
