package opencode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

const (
	approvalTitle = "△ Permission required"
	ownAnswer     = "Type your own answer"
	// tallestApproval is the rows past which an approval's subject is cut.
	tallestApproval = 15
)

func (p panel) prompt() harness.Prompt {
	hint := harness.Words(p.rows[len(p.rows)-3:])
	switch title := p.rows[1]; {
	case title == approvalTitle && strings.Contains(hint, "enter confirm"):
		return p.buttons(
			harness.Option{Label: "Allow once", Effect: harness.Allows},
			harness.Option{Label: "Allow always"},
			harness.Option{Label: "Reject", Effect: harness.Denies},
		)
	case title == "△ Always allow" && strings.Contains(hint, "enter confirm"):
		return p.buttons(harness.Option{Label: "Confirm"}, harness.Option{Label: "Cancel", Effect: harness.Answers})
	case title == "△ Reject permission" && strings.Contains(hint, "enter confirm"):
		// It follows the refusal of a subagent's call, and has a field for a reason.
		reason, _, _ := strings.Cut(harness.Words(p.rows[min(4, len(p.rows)):]), "enter confirm")
		return harness.Prompt{Text: block(p.rows[:4]), Options: []harness.Option{{
			Number: 1, Label: "Reject", Effect: harness.Submits, Current: true,
			Text: harness.MayHaveText, Editing: true, Field: harness.Field{Draft: strings.TrimSpace(reason)},
		}}}
	case strings.Contains(hint, "esc dismiss"):
		return p.question(strings.Contains(hint, "enter toggle"))
	}
	return harness.Prompt{}
}

func block(rows []string) string { return strings.TrimSpace(strings.Join(rows, "\n")) }

// buttons reads a page whose options stand side by side under its subject.
func (p panel) buttons(options ...harness.Option) harness.Prompt {
	var labels []string
	for _, o := range options {
		labels = append(labels, o.Label)
	}
	row := len(p.rows) - 1
	for row > 0 && !strings.HasPrefix(harness.Words(p.rows[row:row+1]), strings.Join(labels, " ")) {
		row--
	}
	for i := range options {
		options[i].Number, options[i].Current = i+1, row > 0 && p.highlighted(row, options[i].Label)
	}
	prompt := harness.Prompt{Text: block(p.rows[:row]), Partial: len(p.rows) >= tallestApproval, Options: harness.Aimed(options, harness.Left, harness.Right)}
	if row > 3 && strings.TrimSpace(p.rows[2]) == "# Shell command" {
		prompt.Subject = strings.TrimPrefix(block(p.rows[3:row]), "$ ")
	}
	return prompt
}

// question reads one page of a set: the tabs if there are several, the question, and options with their descriptions under them.
func (p panel) question(multiple bool) harness.Prompt {
	end := len(p.rows) - 2
	for end > 0 && p.rows[end] != "" {
		end--
	}
	first := end
	for first > 0 && !strings.HasPrefix(p.rows[first], "1. ") {
		first--
	}
	if slices.Index(p.rows, "Review") == 3 && !strings.Contains(harness.Words(p.rows[end:]), "select") {
		submit := harness.Option{Number: 1, Label: "Submit", Effect: harness.Submits, Current: true}
		if strings.Contains(harness.Words(p.rows), "(not answered)") {
			submit.Effect = harness.Answers
		}
		return harness.Prompt{Text: block(p.rows[:end]), Options: []harness.Option{submit}}
	}
	prompt := harness.Prompt{Text: block(p.rows[:first]), Partial: p.top == 0, Multiple: multiple, Advance: harness.Tab, LeaveField: harness.Enter}
	numbered := regexp.MustCompile(`^(\d+)\. (\[[ ✓]\] )?(.*?)( ✓)?$`)
	for row := first; row < end && first > 0; row++ {
		number := len(prompt.Options) + 1
		found := numbered.FindStringSubmatch(p.rows[row])
		if found == nil || found[1] != strconv.Itoa(number) {
			if number > 1 {
				o := &prompt.Options[number-2]
				o.Description = harness.Words([]string{o.Description, p.rows[row]})
			}
			continue
		}
		o := harness.Option{
			Number: number, Label: found[3], Effect: harness.Answers, Current: p.highlighted(row, found[1]+"."),
			Tickable: multiple, Ticked: found[2] == "[✓] ",
		}
		if number <= 9 {
			o.Key = harness.Key(found[1])
		}
		prompt.Options = append(prompt.Options, o)
	}
	if last := len(prompt.Options) - 1; last >= 0 && prompt.Options[last].Label == ownAnswer {
		asField(&prompt.Options[last])
	}
	prompt.Toggle, prompt.Options = harness.Enter, harness.Aimed(prompt.Options, harness.Up, harness.Down)
	return prompt
}

// asField takes the row under the free answer for its field, which is there once it is open or has been filled.
func asField(o *harness.Option) {
	o.Text, o.Open, o.Editing = harness.NeedsText, harness.Enter, o.Current && o.Description != "" && !o.Ticked
	if o.Description != ownAnswer {
		o.Draft = o.Description
	}
	o.Description = ""
}
