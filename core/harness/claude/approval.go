package claude

import (
	"slices"
	"strings"

	"perch/core/harness"
)

const (
	reasonPlaceholder   = "and tell Claude what to do differently"
	feedbackPlaceholder = "Tell Claude what to change"
	feedbackHint        = "shift+tab to approve"
)

// approval reads a list of yes and no: a tool's approval, a plan, or a dialog.
func (s screen) approval(l list, numbered bool) harness.View {
	if !slices.ContainsFunc(l.rows, func(r row) bool { return says(r.text(), "Yes") }) {
		return harness.View{}
	}
	view := harness.View{Shows: harness.ShowsPrompt, Prompt: s.request(l)}
	if !numbered || strings.Contains(l.footer, "Enter to confirm") {
		view.Shows = harness.ShowsDialog
	}
	// Other options can be fields, which would take a digit as text while they are highlighted.
	digitsChoose := numbered && slices.ContainsFunc(l.rows, func(r row) bool {
		return r.current && (r.number == 1 || r.text() == "No") && !approvalOption(r, l.footer).Editing
	})
	for _, r := range l.rows {
		o := approvalOption(r, l.footer)
		if digitsChoose && o.Text != harness.NeedsText {
			o.Key = digit(r.number)
		}
		view.Prompt.Options = append(view.Prompt.Options, o)
	}
	return view
}

func approvalOption(r row, footer string) harness.Option {
	o := harness.Option{Number: r.number, Label: r.text(), Current: r.current}
	// Tab turns a plain Yes or No into a field, and takes its own hint out of the footer.
	amendable := strings.Contains(footer, "Tab to amend")
	amending := r.current && !amendable && strings.Contains(footer, "Esc to cancel") && !strings.Contains(footer, "Enter to confirm")
	switch feedback, _, isFeedback := strings.Cut(o.Label, feedbackHint); {
	case isFeedback:
		o.Effect, o.Text = harness.Denies, harness.NeedsText
		asField(&o, strings.TrimSpace(feedback), feedbackPlaceholder)
	case amending && strings.HasPrefix(o.Label, "No,"):
		o.Effect, o.Text = harness.Denies, harness.MayHaveText
		asField(&o, strings.TrimSpace(strings.TrimPrefix(o.Label, "No,")), reasonPlaceholder)
		o.Label = "No"
	case amending && r.number == 1 && strings.HasPrefix(o.Label, "Yes,"):
		o.Editing = true
	case o.Label == "No" && amendable:
		o.Effect, o.Text, o.Open = harness.Denies, harness.MayHaveText, harness.Tab
	case says(o.Label, "No"):
		o.Effect = harness.Denies
	case o.Label == "Yes", o.Label == "Yes, manually approve edits":
		o.Effect = harness.Allows
	case o.Label == "Yes, I trust this folder":
		o.Effect = harness.Trusts
	}
	return o
}

// request reads the block above the options. What it is about stands between dashed rules.
func (s screen) request(l list) (p harness.Prompt) {
	top := s.above(l.first, isTopEdge)
	lines, margin := s.lines[top+1:l.first], 1
	if strings.HasPrefix(s.lines[l.first], "   ") && slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "  ──") }) {
		margin = 3 // a plan
	}
	ruled := func(line, dashes string) bool {
		return harness.Indent(line) == margin-1 && strings.HasPrefix(line[margin-1:], dashes)
	}
	var parts []string
	from, dashed := 0, 0
	for y, line := range append(slices.Clone(lines), strings.Repeat(" ", margin-1)+"──") {
		if !ruled(line, "╌╌") && !ruled(line, "──") {
			continue
		}
		part := passage(lines[from:y], margin)
		// With the top off the screen, the first rule that shows may be the one that ends the subject.
		if dashed == 1 && (p.Subject == "" || ruled(line, "╌╌")) || dashed == 0 && top < 0 && ruled(line, "╌╌") {
			p.Subject = part
		}
		if dashed == 1 && y < len(lines) && !ruled(line, "╌╌") {
			// A tall plan scrolls within the block, with an arrow at its edge.
			part = strings.TrimRight(strings.TrimSuffix(part, "↓"), " \n")
			p.Subject, p.Partial = part, true
		}
		if from = y + 1; ruled(line, "╌╌") || dashed > 0 {
			dashed++
		}
		if part != "" {
			parts = append(parts, part)
		}
	}
	p.Text = strings.Join(parts, "\n\n")
	p.Partial = p.Partial || top < 0 || strings.Contains(l.footer, "more line")
	return p
}
