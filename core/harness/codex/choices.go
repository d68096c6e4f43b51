package codex

import (
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

const trustQuestion = "Trust this folder?"

// choices reads the list around a highlight. Notes is the line of a question's field, or -1.
func (s screen) choices(current, notes int) harness.View {
	if current < 0 {
		return harness.View{}
	}
	column := harness.Indent(s.lines[current]) + markWidth
	first := s.above(current+1, func(y int) bool { return numberAt(s.lines[y], column) == 1 })
	if first < 0 {
		return harness.View{}
	}
	options, end := s.options(first, current, column)
	if end <= current || len(options) < 2 || notes < 0 && len(s.lines)-end > tallestFooter {
		return harness.View{}
	}
	switch footer := harness.Words(s.lines[end:]); {
	case column > markWidth && strings.Contains(footer, "enter to submit"):
		return s.question(first, notes, options)
	case column > markWidth || notes >= 0:
	case strings.HasPrefix(footer, "Press enter to confirm"):
		return s.approval(first, options)
	case strings.HasPrefix(footer, "enter "):
		return s.dialog(first, options)
	}
	return harness.View{}
}

// numberAt returns the number of the option that a line begins, or zero.
func numberAt(line string, column int) int {
	digit, _, found := strings.Cut(harness.From(line, column), ". ")
	margin := strings.TrimSpace(strings.TrimSuffix(line, harness.From(line, column)))
	if number, err := strconv.Atoi(digit); err == nil && found && len(digit) == 1 && (margin == "" || margin == "›") {
		return number
	}
	return 0
}

// options returns them and the line after. A label may have a description beside it, and both may run on below.
func (s screen) options(first, current, column int) (options []harness.Option, end int) {
	const numberWidth = len("1. ")
	for end = first; end < len(s.lines); end++ {
		line := s.lines[end]
		number := numberAt(line, column)
		if number == len(options)+1 {
			o := harness.Option{Number: number, Current: end == current, Key: harness.Key(strconv.Itoa(number)), Toward: harness.Down}
			if end < current {
				o.Toward = harness.Up
			}
			options = append(options, o)
		} else if harness.Indent(line) < column+numberWidth {
			break
		}
		o := &options[len(options)-1]
		label, description, _ := strings.Cut(harness.From(line, column+numberWidth), "  ")
		o.Label, o.Description = harness.Words([]string{o.Label, label}), harness.Words([]string{o.Description, description})
	}
	return options, end
}

// passage returns lines as text, without their margin.
func passage(lines []string) string {
	return harness.Passage(lines, func(line string) string { return line[min(harness.Indent(line), markWidth):] })
}

// block returns where the indented lines above the options begin, after any that run on from the conversation.
func (s screen) block(first int) int {
	top := s.above(first, func(y int) bool { return !s.blank(y) && harness.Indent(s.lines[y]) < markWidth })
	if top < 0 {
		return 0
	}
	for top < first && !s.blank(top) {
		top++
	}
	return top
}

// approval takes the topmost heading of the block, since a command or a reason can hold another.
func (s screen) approval(first int, options []harness.Option) harness.View {
	lines := s.lines[s.block(first):first]
	heading := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "  Would you like to") || strings.HasPrefix(line, "  Do you want to")
	})
	lines = lines[max(heading, 0):]
	p := harness.Prompt{Text: passage(lines), Options: options, Partial: heading < 0}
	if cut := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "  [… ") }); cut >= 0 {
		lines, p.Text, p.Partial = lines[:cut], passage(lines[:cut]), true
	}
	if command := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "  $ ") }); command >= 0 {
		p.Subject = strings.TrimPrefix(passage(lines[command:]), "$ ")
	}
	for i, o := range options {
		// A command in a label can have any spaces in it.
		options[i].Label, options[i].Description = harness.Words([]string{o.Label, o.Description}), ""
		switch label := options[i].Label; {
		case strings.HasPrefix(label, "Yes, proceed ("), strings.HasPrefix(label, "Yes, just this once"):
			options[i].Effect = harness.Allows
		case strings.HasPrefix(label, "No, and tell Codex"):
			options[i].Effect = harness.Denies
		}
	}
	return harness.View{Shows: harness.ShowsPrompt, Prompt: p}
}

// question takes text on its last option only, "None of the above", where the notes are the answer.
func (s screen) question(first, notes int, options []harness.Option) harness.View {
	top := s.above(first, func(y int) bool { return strings.HasPrefix(s.lines[y], "  Question ") })
	lines := slices.Clone(s.lines[max(top, 0):first])
	if top >= 0 {
		// The count of the unanswered changes as an answer is typed.
		lines[0], _, _ = strings.Cut(lines[0], " (")
	}
	for i := range options {
		o := &options[i]
		if o.Effect = harness.Answers; i == len(options)-1 && o.Label == "None of the above" {
			o.Text, o.Open = harness.MayHaveText, harness.Tab
		}
		if o.Current && notes >= 0 {
			o.Editing, o.Draft = true, s.typed(notes, max(s.above(len(s.lines), s.blank), notes+1))
			o.Folded = strings.Contains(o.Draft, "[Pasted Content ")
		}
	}
	return harness.View{Shows: harness.ShowsPrompt, Prompt: harness.Prompt{Text: passage(lines), Options: options, Partial: top < 0}}
}

// dialog knows the question about a plan and those of the start. Any other list is a menu that the person opened.
func (s screen) dialog(first int, options []harness.Option) harness.View {
	view := harness.View{Shows: harness.ShowsDialog, Prompt: harness.Prompt{Text: passage(s.lines[s.block(first):first]), Options: options}}
	plan := strings.HasSuffix(view.Prompt.Text, planQuestion)
	if plan {
		view.Shows, view.Prompt.Text = harness.ShowsPrompt, planQuestion
	} else if startupQuestion(s.Text()) == "" {
		return harness.View{}
	}
	for i, o := range options {
		// In some of these a digit only moves the highlight.
		options[i].Key = ""
		switch {
		case plan && strings.HasPrefix(o.Label, "No,"):
			options[i].Effect = harness.Denies
		case o.Label == "Trust and continue" && strings.Contains(view.Prompt.Text, trustQuestion):
			options[i].Effect = harness.Trusts
		}
	}
	return view
}
