package gemini

import (
	"slices"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	questionsHeading = "Answer Questions"
	planApproval     = "Yes, manually accept edits"
	allOfThem        = "All of the above"
)

// page is a framed block, cut into its parts.
type page struct {
	harness.Prompt
	head []string
	// hint is the line of keys at the foot, which approvals lack.
	hint string
	// tabs is set for a set of questions, and scrolls when some options are out of sight.
	tabs, scrolls bool
}

func readBlock(lines []string, whole bool) harness.View {
	p := cut(lines)
	p.Partial = !whole
	labelled := func(start string) bool {
		return slices.ContainsFunc(p.Options, func(o harness.Option) bool { return strings.HasPrefix(o.Label, start) })
	}
	shows := harness.ShowsPrompt
	switch {
	case p.hint == "" && labelled("Allow once"):
		p.approval()
	case p.hint == "" && labelled("Trust folder ("):
		shows = harness.ShowsDialog
		p.approval()
	case p.hint != "" && (labelled(planApproval) || slices.Contains(p.head, questionsHeading)):
		p.question(labelled(planApproval))
	default:
		return harness.View{}
	}
	if p.Text = strings.TrimSpace(strings.Join(p.head, "\n")); len(p.Options) == 0 {
		return harness.View{}
	}
	return harness.View{Shows: shows, Prompt: p.Prompt}
}

// cut takes the options from the last paragraph only, since a plan or a question may hold a numbered list too.
func cut(lines []string) (p page) {
	paragraph := func() []string {
		for len(lines) > 0 && lines[len(lines)-1] == "" {
			lines = lines[:len(lines)-1]
		}
		start := len(lines)
		for start > 0 && lines[start-1] != "" {
			start--
		}
		return lines[start:]
	}
	last := paragraph()
	if len(last) > 0 && strings.HasPrefix(last[0], "Enter to ") {
		p.hint, lines = strings.Join(last, " "), lines[:len(lines)-len(last)]
		last = paragraph()
	}
	if p.takeOptions(last); slices.ContainsFunc(p.Options, func(o harness.Option) bool { return o.Current }) {
		lines = lines[:len(lines)-len(last)]
	} else {
		p.Options = nil
	}
	for _, line := range lines {
		// The tabs change as answers are given, and the text must not.
		if tabs := strings.HasPrefix(line, "← "); tabs {
			p.tabs = true
		} else if line != "" || len(p.head) > 0 && p.head[len(p.head)-1] != "" {
			p.head = append(p.head, line)
		}
	}
	return p
}

func (p *page) takeOptions(lines []string) {
	toward := harness.Up
	for _, line := range lines {
		rest, current := strings.CutPrefix(line, "● ")
		digits, label, _ := strings.Cut(strings.TrimSpace(rest), ".")
		number, err := strconv.Atoi(digits)
		switch n := len(p.Options); {
		case line == "▲" || line == "▼":
			p.scrolls = true
		case err == nil && (current || !strings.HasPrefix(line, "    ")):
			p.Options = append(p.Options, harness.Option{Number: number, Label: strings.TrimSpace(label), Current: current, Toward: toward, Key: digit(number)})
		case n > 0:
			p.Options[n-1].Description = strings.TrimSpace(p.Options[n-1].Description + " " + strings.TrimSpace(line))
		}
		if current {
			toward = harness.Down
		}
	}
}

// digit is the key of an option, where one key will do.
func digit(number int) harness.Key {
	if number > 9 {
		return ""
	}
	return harness.Key(strconv.Itoa(number))
}

func (p *page) approval() {
	for i := range p.Options {
		switch o := &p.Options[i]; {
		case o.Label == "Allow once":
			o.Effect = harness.Allows
		case strings.HasPrefix(o.Label, "No, suggest changes"), o.Label == "Don't trust":
			o.Effect = harness.Denies
		case strings.HasPrefix(o.Label, "Trust folder ("):
			o.Effect = harness.Trusts
		}
	}
	var head, subject []string
	for _, line := range p.head {
		if inner, framed := strings.CutPrefix(line, "│"); framed {
			line = strings.TrimRight(strings.TrimSuffix(strings.TrimPrefix(inner, " "), "│"), " ")
			subject = append(subject, line)
			p.Partial = p.Partial || strings.HasPrefix(line, "... ") && strings.Contains(line, " hidden")
		}
		if !strings.HasPrefix(line, "╭") && !strings.HasPrefix(line, "╰") {
			head = append(head, line)
		}
	}
	p.head, p.Subject = head, strings.Join(subject, "\n")
}

func (p *page) question(plan bool) {
	if len(p.Options) == 0 {
		p.withoutOptions()
		return
	}
	for i := range p.Options {
		o := &p.Options[i]
		if !plan {
			o.Effect = harness.Answers
		} else if o.Label == planApproval {
			o.Effect = harness.Allows
		}
		if mark := o.Label[:min(4, len(o.Label))]; mark == "[ ] " || mark == "[x] " {
			p.Multiple, o.Tickable, o.Ticked, o.Label = true, true, mark == "[x] ", o.Label[4:]
		}
	}
	if p.Multiple {
		p.ticks()
		return
	}
	// The last option is a field, which its number would only move to.
	o := &p.Options[len(p.Options)-1]
	blank := o.Label == "Enter a custom value" || o.Label == "Type your feedback..."
	if typedIn := o.Current && strings.HasPrefix(p.hint, "Enter to submit"); p.scrolls && !blank && !typedIn {
		return
	}
	if o.Text, o.Key, o.Editing = harness.NeedsText, "", o.Current; o.Editing && !blank {
		o.Draft = strings.TrimSpace(o.Label + " " + o.Description)
	}
	if plan {
		o.Effect = harness.Denies
	}
}

// ticks offers the question's own options. After them come one that ticks them all, a field and Done, often out of sight.
func (p *page) ticks() {
	all := slices.IndexFunc(p.Options, func(o harness.Option) bool { return o.Label == allOfThem })
	if p.tabs {
		p.Advance = harness.Tab
	} else if all >= 0 {
		p.Advance = digit(p.Options[all].Number + 2)
	}
	if all >= 0 {
		p.Options = p.Options[:all]
	}
	if p.Advance == "" {
		p.Options = nil
	}
}

// withoutOptions reads a question that takes only text, and the review of a set of questions.
func (p *page) withoutOptions() {
	if slices.Contains(p.head, "Review your answers:") {
		p.Options = []harness.Option{{Number: 1, Label: "Submit", Effect: harness.Submits, Current: true}}
		if strings.Contains(strings.Join(p.head, " "), "unanswered") {
			p.Options[0].Effect = harness.Answers
		}
		return
	}
	for i, line := range slices.Backward(p.head) {
		if line != ">" && !strings.HasPrefix(line, "> ") {
			continue
		}
		o := harness.Option{Number: 1, Label: "Type an answer", Effect: harness.Answers, Current: true, Editing: true, Text: harness.NeedsText}
		if typed := strings.TrimSpace(strings.Join(p.head[i:], "\n")[1:]); typed != "Enter your response" {
			o.Draft = typed
		}
		p.head, p.Options = p.head[:i], []harness.Option{o}
		return
	}
}

// describe says what a prompt wants. The chat has no record of a call until it has run, so the screen is the only source.
func describe(p harness.Prompt) (agent.Need, string, agent.Call) {
	lines := strings.Split(p.Text, "\n")
	if question, asks := strings.CutPrefix(p.Text, questionsHeading); asks {
		question, _, _ = strings.Cut(strings.TrimSpace(question), "\n\n")
		return agent.NeedQuestion, question, agent.Call{}
	}
	if slices.ContainsFunc(p.Options, func(o harness.Option) bool { return o.Label == planApproval }) {
		return agent.NeedPlan, lines[min(2, len(lines)-1)], agent.Call{}
	}
	tool, about, _ := strings.Cut(strings.TrimPrefix(lines[0], "? "), " ")
	if tool == "Shell" && p.Subject != "" {
		// Any further line is a warning that the person should see.
		return agent.NeedApproval, harness.Summary(tool, p.Subject), agent.Call{Text: p.Subject, Command: len(lines) == 3 && !p.Partial}
	}
	if !strings.HasPrefix(lines[0], "? ") {
		return agent.NeedApproval, lines[len(lines)-1], agent.Call{}
	}
	about, _, _ = strings.Cut(strings.TrimSpace(about), "   ") // what follows is its place in the queue
	return agent.NeedApproval, tool + ": " + about, agent.Call{}
}
