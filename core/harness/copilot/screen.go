package copilot

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"perch/core/harness"
)

// The screen is read from the bottom up. The conversation above is always indented,
// so it cannot pass for the rules and frames that the program draws from the left edge.

const tallestFooter = 3

// View implements harness.Driver.
func (driver) View(d harness.Display) harness.View { return interpret(d).Coherent() }

func interpret(d harness.Display) harness.View {
	lines := strings.Split(strings.TrimRight(d.Text(), "\n "), "\n")
	last := len(lines) - 1
	switch {
	case strings.HasPrefix(lines[last], "╰─"):
		return framed(lines[:last])
	case isRule(lines[last]):
		return form(lines[:last])
	}
	return box(lines)
}

func isRule(line string) bool { return strings.HasPrefix(line, "──") }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// cutLast splits lines around the last one that matches. With none, all of them are after.
func cutLast(lines []string, matches func(string) bool) (before, after []string, found bool) {
	for y, line := range slices.Backward(lines) {
		if matches(line) {
			return lines[:y], lines[y+1:], true
		}
	}
	return nil, lines, false
}

func box(lines []string) harness.View {
	lines, footer, _ := cutLast(lines, isRule)
	_, rows, found := cutLast(lines, isRule)
	if !found || len(rows) == 0 || len(footer) > tallestFooter || !strings.HasPrefix(rows[0], "❯") && !strings.HasPrefix(rows[0], "!") {
		return harness.View{}
	}
	busy := regexp.MustCompile(`esc esc|esc again to (interrupt|edit)|Cancelling`).MatchString(harness.Words(footer))
	return harness.View{Shows: harness.ShowsBox, Box: harness.Box{Field: field(rows), Submit: enqueue, Busy: busy}}
}

// field reads rows that begin with a mark. The mark of shell mode counts as typed.
func field(rows []string) harness.Field {
	var typed []string
	for _, row := range rows {
		typed = append(typed, strings.TrimSpace(row))
	}
	draft := strings.TrimSpace(strings.TrimPrefix(strings.Join(typed, "\n"), "❯"))
	// A command on its own is followed by a hint at its arguments.
	draft = regexp.MustCompile(`^(/\S+) [\[<].*[\]>]$`).ReplaceAllString(draft, "$1")
	if draft == "" {
		draft = strings.Repeat("\n", len(rows)-1)
	}
	return harness.Field{Draft: draft, Folded: strings.Contains(draft, "[Paste #") || strings.Contains(draft, "[Saved pasted content")}
}

func unframe(line string) string {
	return strings.TrimRight(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(line, "│"), " "), "│"), " ")
}

// framed reads an approval or the folder-trust dialog: a title, a subject, a question, numbered options and a hint.
func framed(lines []string) harness.View {
	_, rows, whole := cutLast(lines, func(line string) bool { return strings.HasPrefix(line, "╭─") })
	if !whole {
		_, rows, _ = cutLast(lines, func(line string) bool { return !strings.HasPrefix(line, "│") })
	}
	var inner []string
	for _, row := range rows {
		inner = append(inner, unframe(row))
	}
	inner, hint, _ := cutLast(inner, isBlank)
	block, listed, _ := cutLast(inner, isBlank)
	if len(block) == 0 || !strings.Contains(harness.Words(hint), "enter to select") {
		return harness.View{}
	}
	prompt := harness.Prompt{Partial: !whole, Options: numbered(listed)}
	prompt.Text, prompt.Subject = blockText(block)
	switch {
	case len(prompt.Options) < 2:
	case slices.ContainsFunc(prompt.Options, func(o harness.Option) bool { return o.Key == harness.Escape }):
		return harness.View{Shows: harness.ShowsPrompt, Prompt: prompt}
	case asksForTrust(block):
		if prompt.Options[0].Effect == harness.Allows {
			prompt.Options[0].Effect = harness.Trusts
		}
		return harness.View{Shows: harness.ShowsDialog, Prompt: prompt}
	case strings.Contains(harness.Words(block), "Do you want to"):
		return harness.View{Shows: harness.ShowsPrompt, Prompt: prompt}
	}
	return harness.View{}
}

// blockText takes the subject from the frame within the frame.
func blockText(block []string) (all, subject string) {
	var kept, framed []string
	for _, line := range block {
		switch {
		case strings.HasPrefix(line, "│"):
			kept, framed = append(kept, unframe(line)), append(framed, unframe(line))
		case !isRule(line) && !strings.HasPrefix(line, "╭─") && !strings.HasPrefix(line, "╰─"):
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n"), strings.Join(framed, "\n")
}

func numbered(lines []string) (options []harness.Option) {
	start := regexp.MustCompile(`^(❯| ) (\d)\. (.*)`)
	for _, line := range lines {
		if found := start.FindStringSubmatch(line); found != nil && found[2] == strconv.Itoa(len(options)+1) {
			options = append(options, harness.Option{Number: len(options) + 1, Label: found[3], Current: found[1] == "❯", Key: harness.Key(found[2])})
		} else if len(options) == 0 {
			return nil
		} else {
			options[len(options)-1].Label += " " + strings.TrimSpace(line)
		}
	}
	for i := range options {
		classify(&options[i])
	}
	return harness.Aimed(options, harness.Up, harness.Down)
}

// classify knows that the refusal is a field once it is highlighted, where Enter does nothing without text.
func classify(o *harness.Option) {
	const refusal = "No, and tell Copilot what to do differently"
	typed, stops := strings.CutSuffix(harness.Words([]string{o.Label}), "(Esc to stop)")
	switch typed = strings.TrimSpace(typed); {
	case stops:
		o.Label, o.Effect, o.Key, o.Text, o.Editing = refusal, harness.Denies, harness.Escape, harness.MayHaveText, o.Current
		if typed != refusal {
			o.Field = field([]string{typed})
		}
	case typed == "Yes":
		o.Effect = harness.Allows
	case typed == "No", typed == "No (Esc)":
		o.Effect = harness.Denies
	}
}
