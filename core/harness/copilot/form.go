package copilot

import (
	"slices"
	"strings"

	"perch/core/harness"
)

const (
	formTitle   = "Copilot needs information."
	otherLabel  = "Other (type your answer"
	placeholder = "Type your answer..."
)

// form reads one page of a question: its text, a field's name, the choices or a place to type, and a hint.
// While "Other" is highlighted, a box for it stands below.
func form(lines []string) harness.View {
	var other *harness.Field
	lines, rows, whole := cutLast(lines, isRule)
	if last := len(lines) - 1; last > 0 && isRule(lines[last]) && len(rows) > 0 && strings.HasPrefix(rows[0], "❯") {
		other = new(answerIn(rows))
		_, rows, whole = cutLast(lines[:last], isRule)
	}
	rows, hint, _ := cutLast(rows, isBlank)
	if !strings.Contains(harness.Words(hint), "enter accept") || len(rows) == 0 || whole && strings.TrimSpace(rows[0]) != formTitle {
		return harness.View{}
	}
	prompt := harness.Prompt{Partial: !whole}
	indentedRule := func(line string) bool { return strings.HasPrefix(line, " ──") }
	if last := len(rows) - 1; indentedRule(rows[last]) {
		var typed []string
		if rows, typed, _ = cutLast(rows[:last], indentedRule); len(typed) == 0 {
			return harness.View{}
		}
		prompt.Options = []harness.Option{{
			Number: 1, Label: "Type your answer", Effect: harness.Answers, Text: harness.NeedsText, Current: true, Editing: true, Field: answerIn(typed),
		}}
	} else {
		// The field's name and description stand closer to the edge than a choice with no mark.
		_, listed, _ := cutLast(rows, func(line string) bool { return !strings.HasPrefix(line, "   ") && !strings.HasPrefix(line, " ❯ ") })
		rows = rows[:len(rows)-len(listed)]
		if prompt.Multiple = strings.Contains(harness.Words(hint), "space toggle"); prompt.Multiple {
			prompt.Toggle, prompt.Advance = " ", harness.Enter
		}
		prompt.Options = choices(listed, prompt.Multiple, other)
	}
	if !slices.ContainsFunc(prompt.Options, func(o harness.Option) bool { return o.Current }) {
		return harness.View{}
	}
	for _, row := range rows {
		prompt.Text += strings.TrimSpace(row) + "\n"
	}
	prompt.Text = strings.TrimSpace(prompt.Text)
	return harness.View{Shows: harness.ShowsPrompt, Prompt: prompt}
}

func answerIn(rows []string) harness.Field {
	if f := field(rows); f.Draft != placeholder {
		return f
	}
	return harness.Field{}
}

func choices(lines []string, multiple bool, other *harness.Field) (options []harness.Option) {
	for i, line := range lines {
		o := harness.Option{Number: i + 1, Effect: harness.Answers}
		o.Label, o.Current = strings.CutPrefix(strings.TrimSpace(line), "❯ ")
		if multiple {
			o.Label, o.Ticked = strings.CutPrefix(strings.TrimPrefix(o.Label, "• "), "✓ ")
			o.Tickable = true
		}
		if i == len(lines)-1 && strings.HasPrefix(o.Label, otherLabel) {
			o.Label, o.Text, o.Tickable = otherLabel+")", harness.NeedsText, false
			if o.Editing = other != nil; o.Editing {
				o.Field = *other
			}
		}
		options = append(options, o)
	}
	return harness.Aimed(options, harness.Up, harness.Down)
}
