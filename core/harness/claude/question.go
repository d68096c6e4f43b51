package claude

import (
	"regexp"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	chatLabel         = "Chat about this"
	answerPlaceholder = "Type something."
	unticked, ticked  = "[ ]", "[✔]"
)

// askHeading begins a question since 2.1.358: "Ask · Database", or "Ask" and a tab for each question.
var askHeading = regexp.MustCompile(`(?i)^\s*ask( ·|  |$)`)

// question reads one page of a set of questions, or their review. Its heading tells it from an approval, or else its last option does.
func (s screen) question(l list) (view harness.View, found bool) {
	top := s.blockTop(l)
	heading := top + 1 + slices.IndexFunc(s.lines[top+1:l.first], isDrawn)
	// In plan mode the plan's file is named first, on as many lines as it takes.
	if heading > top && mentions(s.lines[heading], "planning:") && !says(l.rows[len(l.rows)-1].text(), "No") {
		heading += max(slices.IndexFunc(s.lines[heading:l.first], isHeading), 0)
	}
	headed := heading > top && isHeading(s.lines[heading])
	last := l.rows[len(l.rows)-1]
	open := strings.EqualFold(last.text(), chatLabel) || mentions(last.text(), "type something")
	switch {
	case headed && (top >= 0 || !says(l.rows[0].text(), "Yes")):
	case open && namesKey(l.footer, "esc") && (l.column == 0 || !says(l.rows[0].text(), "Yes")):
	default:
		// In doubt it is an approval, whose options count as granting something.
		return view, false
	}
	if headed {
		top = heading
	}
	asked := slices.DeleteFunc(slices.Clone(s.lines[top+1:l.first]), isRule)
	p := harness.Page{Text: passage(asked, l.column), Partial: top < 0, Need: agent.NeedQuestion}
	p.Summary = harness.Summary("", harness.JoinWrapped([]string{p.Text}))
	switch {
	case isReview(l.rows):
		review(&p, l.rows)
	case mentions(l.footer, "to add notes"):
		previews(&p, l)
	default:
		answers(&p, l)
	}
	// With no tab to go on to, Tab only moves to the row that submits (2.1.358).
	if p.Advance == harness.Tab && headed && !isTabs(s.lines[heading]) && strings.Contains(s.lines[heading], "·") {
		p.Advance += harness.Enter
	}
	return harness.View{Shows: harness.ShowsPrompt, Prompt: p}, true
}

// blockTop returns the rule that a prompt begins with, or -1. A rule just above the options only parts them from the rest.
func (s screen) blockTop(l list) int {
	return s.above(s.above(l.first, func(line string) bool { return line != "" && !isRule(line) }), isTopEdge)
}

func isHeading(line string) bool { return isTabs(line) || askHeading.MatchString(line) }

// isTabs is the heading of a question up to 2.1.328.
func isTabs(line string) bool {
	line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "←"))
	return strings.HasPrefix(line, "☐") || strings.HasPrefix(line, "☒")
}

// answers reads the agent's answers, then the field for another, then the way out that versions up to 2.1.328 have.
func answers(p *harness.Page, l list) {
	rows, last := l.rows, l.rows[len(l.rows)-1]
	field := harness.Option{Number: last.number, Label: answerPlaceholder, Effect: agent.Answers, Text: harness.NeedsText}
	hasChat := strings.EqualFold(last.text(), chatLabel)
	switch {
	case hasChat:
		rows, field.Number = rows[:len(rows)-1], last.number-1
	case l.moreBelow:
		field.Number = 0
	}
	p.Multiple = !slices.ContainsFunc(rows, func(r row) bool {
		return !strings.HasPrefix(r.lines[0], unticked) && !strings.HasPrefix(r.lines[0], ticked)
	})
	field.Tickable = p.Multiple
	p.Advance, p.LeaveField = harness.Tab, harness.Tab
	if l.onSubmit {
		p.Advance = harness.Enter
	}
	for _, r := range rows {
		o := harness.Option{Number: r.number, Current: r.current, Effect: agent.Answers, Key: digit(r.number), Tickable: p.Multiple}
		lines := slices.Clone(r.lines)
		if p.Multiple {
			o.Ticked, lines[0] = strings.HasPrefix(lines[0], ticked), harness.FromColumn(lines[0], len(unticked))
		}
		if r.number == field.Number {
			if p.Multiple && len(lines) > 1 && isSubmitRow(lines[len(lines)-1]) {
				lines = lines[:len(lines)-1]
			}
			field.Current, field.Ticked = o.Current, o.Ticked
			asField(&field, r, harness.JoinWrapped(lines), answerPlaceholder)
			continue
		}
		o.Label = harness.JoinWrapped(lines)
		if r.grey > 0 {
			o.Label, o.Description = harness.JoinWrapped(lines[:r.grey]), harness.JoinWrapped(lines[r.grey:])
		}
		p.Options = append(p.Options, o)
	}
	if field.Number > 0 {
		p.Options = append(p.Options, field)
	}
	if hasChat {
		p.Options = append(p.Options, harness.Option{Number: last.number, Label: chatLabel, Current: last.current, Effect: agent.Denies, Key: digit(last.number)})
	}
}

// isReview tells the last page of a set. A question has at least three options, counting its field.
func isReview(rows []row) bool { return len(rows) == 2 && says(rows[0].text(), "Submit") }

func review(p *harness.Page, rows []row) {
	handIn := agent.Submits
	if mentions(harness.JoinWrapped([]string{p.Text}), "not answered", "unanswered") {
		handIn = agent.Answers
	}
	p.Summary = "Submit the answers?"
	for i, effect := range []agent.Effect{handIn, agent.Denies} {
		r := rows[i]
		p.Options = append(p.Options, harness.Option{Number: r.number, Label: r.text(), Current: r.current, Effect: effect, Key: digit(r.number)})
	}
}

// previews reads answers that have a preview beside them. There a digit only moves the highlight.
func previews(p *harness.Page, l list) {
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
		p.Options = append(p.Options, harness.Option{Number: r.number, Label: harness.JoinWrapped(label), Current: r.current, Effect: agent.Answers, Editing: noting})
	}
}
