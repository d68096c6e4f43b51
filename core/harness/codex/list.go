package codex

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

// list is the numbered options around the highlight. In a crowded pane only some of them show.
type list struct {
	// options lack their labels, which are in texts: the rows of each.
	options []harness.Option
	texts   [][]string
	// first and end bound its rows, and current is the highlighted one.
	first, end, current int
	// labelColumn is where the text of the last option begins.
	labelColumn int
}

var optionNumber = regexp.MustCompile(`^(\d+)\.(?: |$)`)

// optionAt returns the number of the option that a row begins, or zero, and the column of its label.
func (r row) optionAt(column int) (number, labelColumn int) {
	rest := harness.FromColumn(r.text, column)
	margin := strings.TrimSpace(strings.TrimSuffix(r.text, rest))
	found := optionNumber.FindStringSubmatch(rest)
	if found == nil || margin != "" && r.mark() != highlight {
		return 0, 0
	}
	number, _ = strconv.Atoi(found[1])
	return number, column + len(found[1]+". ")
}

// listAround reads no further than a row that is neither an option nor the rest of one. Codex leaves such a row under a command.
func (s screen) listAround(current int) list {
	column := s.rows[current].indent() + markWidth
	l := list{first: current, current: current}
	number, _ := s.rows[current].optionAt(column)
	for y := current - 1; y >= 0 && number > 1; y-- {
		if before, _ := s.rows[y].optionAt(column); before == number-1 {
			l.first, number = y, before
		} else if s.rows[y].indent() <= column {
			break
		}
	}
	for l.end = l.first; l.end < len(s.rows); l.end++ {
		r := s.rows[l.end]
		if next, labelColumn := r.optionAt(column); next > 0 && next == number+len(l.options) {
			l.options = append(l.options, harness.Option{Number: next, Current: l.end == current, Key: digit(next)})
			l.texts = append(l.texts, nil)
			l.labelColumn = labelColumn
		} else if len(l.options) == 0 || r.indent() < l.labelColumn {
			break
		}
		last := len(l.options) - 1
		l.texts[last] = append(l.texts[last], harness.FromColumn(r.text, l.labelColumn))
	}
	l.options = harness.Aimed(l.options, harness.Up, harness.Down)
	return l
}

// labelled returns the options of a list with no descriptions, where a label may have any spaces in it.
func (l list) labelled() []harness.Option {
	options := slices.Clone(l.options)
	for i, text := range l.texts {
		options[i].Label = harness.JoinWrapped(text)
	}
	return options
}

// described returns the options of a list with a description beside each label. Both may run on below.
func (l list) described() []harness.Option {
	options := slices.Clone(l.options)
	for i, text := range l.texts {
		var labels, descriptions []string
		for _, line := range text {
			label, description, _ := strings.Cut(line, "  ")
			labels = append(labels, label)
			descriptions = append(descriptions, description)
		}
		options[i].Label = harness.JoinWrapped(labels)
		options[i].Description = harness.JoinWrapped(descriptions)
	}
	return options
}

// digit is the key that chooses an option at once, if there is one.
func digit(number int) harness.Key {
	if number > 9 {
		return ""
	}
	return harness.Key(strconv.Itoa(number))
}

// startsWith compares a label with Codex's wording, in any case.
func startsWith(label string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(strings.ToLower(label), start) })
}
