package claude

import (
	"slices"
	"strings"

	"perch/core/harness"
)

const (
	chatLabel         = "Chat about this"
	answerPlaceholder = "Type something."
	unticked, ticked  = "[ ]", "[✔]"
)

// question reads one page of a set of questions, or their review. A past message has its mark in
// the same column, so the row of tabs above or the way out below must show too.
func (s screen) question(l list) harness.View {
	top := s.above(l.first, func(line string) bool { return isRule(line) || isTabs(line) })
	tabbed := top >= 0 && isTabs(s.lines[top])
	last := l.rows[len(l.rows)-1]
	if !tabbed && (last.text() != chatLabel || !strings.Contains(l.footer, "Enter to select")) {
		return harness.View{}
	}
	p := harness.Prompt{Text: passage(s.lines[top+1:l.first], 0), Partial: !tabbed}
	switch {
	case last.text() == chatLabel:
		answers(&p, l)
	case l.rows[0].text() == "Submit answers":
		review(&p, l)
	case strings.Contains(l.footer, "to add notes"):
		previews(&p, l)
	default:
		return harness.View{}
	}
	return harness.View{Shows: harness.ShowsPrompt, Prompt: p}
}

func isTabs(line string) bool {
	return strings.HasPrefix(line, " ☐") || strings.HasPrefix(line, " ☒") || strings.HasPrefix(line, "← ") && strings.ContainsAny(line, "☐☒")
}

// answers reads the agent's answers, then the field for another, then the way out.
func answers(p *harness.Prompt, l list) {
	chat := l.rows[len(l.rows)-1]
	p.Multiple = !slices.ContainsFunc(l.rows[:len(l.rows)-1], func(r row) bool {
		return !strings.HasPrefix(r.lines[0], unticked) && !strings.HasPrefix(r.lines[0], ticked)
	})
	if p.Advance, p.LeaveField = harness.Tab, harness.Tab; l.onSubmit {
		p.Advance = harness.Enter
	}
	field := harness.Option{Number: chat.number - 1, Label: answerPlaceholder, Effect: harness.Answers, Text: harness.NeedsText, Tickable: p.Multiple}
	for _, r := range l.rows[:len(l.rows)-1] {
		o := harness.Option{Number: r.number, Current: r.current, Effect: harness.Answers, Key: digit(r.number), Tickable: p.Multiple}
		lines := slices.Clone(r.lines)
		if p.Multiple {
			o.Ticked, lines[0] = strings.HasPrefix(lines[0], ticked), harness.From(lines[0], len(unticked))
		}
		if r.number == field.Number {
			if end := lines[len(lines)-1]; p.Multiple && len(lines) > 1 && (end == "Submit" || end == "Next") {
				lines = lines[:len(lines)-1]
			}
			field.Current, field.Ticked = o.Current, o.Ticked
			asField(&field, harness.Words(lines), answerPlaceholder)
			continue
		}
		if o.Label = harness.Words(lines); r.grey > 0 {
			o.Label, o.Description = harness.Words(lines[:r.grey]), harness.Words(lines[r.grey:])
		}
		p.Options = append(p.Options, o)
	}
	p.Options = append(p.Options, field, harness.Option{Number: chat.number, Label: chatLabel, Current: chat.current, Effect: harness.Denies, Key: digit(chat.number)})
}

func review(p *harness.Prompt, l list) {
	for _, r := range l.rows {
		o := harness.Option{Number: r.number, Label: r.text(), Current: r.current, Effect: harness.Denies, Key: digit(r.number)}
		if r.number == 1 {
			if o.Effect = harness.Submits; strings.Contains(harness.Words([]string{p.Text}), "not answered") {
				o.Effect = harness.Answers
			}
		}
		p.Options = append(p.Options, o)
	}
}

// previews reads answers that have a preview beside them. There a digit only moves the highlight.
func previews(p *harness.Prompt, l list) {
	for _, r := range l.rows {
		var label []string
		for _, line := range r.lines {
			if strings.HasPrefix(line, "Notes:") || line == chatLabel {
				break
			}
			if edge := strings.IndexAny(line, "┌│├└"); edge >= 0 {
				line = line[:edge]
			}
			label = append(label, line)
		}
		noting := slices.ContainsFunc(r.lines, func(line string) bool {
			return strings.Contains(line, "Notes:") && !strings.Contains(line, "press n")
		})
		p.Options = append(p.Options, harness.Option{Number: r.number, Label: harness.Words(label), Current: r.current, Effect: harness.Answers, Editing: noting})
	}
}
