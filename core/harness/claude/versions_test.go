package claude

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
)

func TestScreensOfOtherVersions(t *testing.T) {
	const (
		three    = "prompt | 1 Yes =allow current | 2 Yes, and always  = | 3 No =deny reason"
		four     = "prompt | 1 Yes =allow current | 2 Yes, and always  = | 3 Yes, and switch  = | 4 No =deny reason"
		keyless  = "prompt | 1 Yes =allow nokey | 2 Yes, and always  = nokey | 3 Yes, and switch  = nokey | 4 No =deny"
		plan     = " | 1 Yes, and use aut = current | 2 Yes, manually ap =allow | 3 Tell Claude what =deny needstext nokey"
		field    = " Type something. =answer needstext nokey"
		database = "prompt | 1 Postgres =answer current | 2 SQLite =answer | 3 MySQL =answer | 4" + field
		writing  = "prompt | 1 MIT =answer | 2 Apache =answer | 3 Type something. =answer"
		checks   = "prompt multiple | 1 Lint =answer ticked | 2 Tests =answer | 3 Build =answer | 4 "
		spoken   = "prompt | 1 Postgres =answer nokey | 2 SQLite =answer nokey | 3 MySQL =answer nokey | 4 Other =answer"
	)
	for name, want := range map[string]string{
		"2.1.238/idle":      `box ""`,
		"2.1.238/busy":      `box "" busy`,
		"2.1.238/draft":     `box "half typed"`,
		"2.1.238/bash":      three,
		"2.1.238/write":     strings.Replace(three, "always", "switch", 1),
		"2.1.238/deny-open": "prompt | 1 Yes =allow nokey | 2 Yes, and always  = nokey | 3 No =deny current editing nokey reason",
		"2.1.238/questions": database + " | 5 Chat about this =deny",

		"2.1.358/idle":          `box ""`,
		"2.1.358/plain-idle":    `box ""`,
		"2.1.358/busy-queued":   `box "" busy`,
		"2.1.358/vim-insert":    `box "" vim`,
		"2.1.358/vim-withdrawn": `box "do:slow 20"`,
		"2.1.358/bash-held":     `box "my draft" holding vim`,
		"2.1.358/question-held": `box "my draft" holding`,
		"2.1.358/agents-view":   "other",

		"2.1.358/bash":           four,
		"2.1.358/bash-lines":     four,
		"2.1.358/subagents":      four,
		"2.1.358/bash-tall":      strings.Replace(four, "prompt", "prompt partial", 1),
		"2.1.358/bash-huge":      "prompt partial | 1 Yes =allow current | 2 No =deny reason",
		"2.1.358/deny-open":      keyless + " current editing nokey reason",
		"2.1.358/deny-typed":     keyless + ` "use another name" current editing nokey reason`,
		"2.1.358/edit":           strings.Replace(three, "always", "switch", 1),
		"2.1.358/mcp":            strings.Replace(three, "always ", "don't a", 1),
		"2.1.358/fetch":          "prompt | 1 Yes =allow current | 2 Yes, and don't a = | 3 No, and tell Cla =deny reason",
		"2.1.358/plan":           "prompt" + plan,
		"2.1.358/plan-tall":      "prompt partial" + plan,
		"2.1.358/auto-unchecked": "dialog | 1 Stay in auto mod = | 2 Cancel =deny",
		"2.1.358/auto-asks":      "prompt | 1 No =deny current nokey reason | 2 Yes =allow nokey",
		"2.1.358/trust":          "dialog | 1 No, exit =deny current nokey | 2 Yes, I trust thi =trust nokey",

		"2.1.358/questions":            database,
		"2.1.358/plain-questions":      database,
		"2.1.358/question-short":       "prompt partial | 1 Postgres =answer current | 2 SQLite =answer",
		"2.1.358/question-numbers":     "prompt | 1 Alpha is a very  =answer current | 2 Beta =answer | 3" + field,
		"2.1.358/question-yes-no":      "prompt | 1 Yes =answer current | 2 No =answer | 3" + field,
		"2.1.358/free-open":            writing + " current editing needstext nokey",
		"2.1.358/free-typed":           writing + ` "my own answer, which is long enough to wrap around the pane 2. two" current editing needstext nokey`,
		"2.1.358/question-multiple":    strings.Replace(checks, "ticked", "current", 1) + field[1:],
		"2.1.358/multiple-typed":       checks + `Type something. =answer "Docs" current editing needstext nokey ticked`,
		"2.1.358/multiple-tab":         checks + `Type something. =answer "Docs" needstext nokey ticked`,
		"2.1.358/questions-review":     "prompt | 1 Submit answers =submit current | 2 Cancel =deny",
		"2.1.358/questions-unanswered": "prompt | 1 Submit answers =answer current | 2 Cancel =deny",

		"2.1.358/reader-idle":            `box ""`,
		"2.1.358/reader-busy":            `box "" busy`,
		"2.1.358/reader-held":            `box "my draft" holding`,
		"2.1.358/reader-pasted":          `box "[Pasted text #1 +19 lines]" folded`,
		"2.1.358/reader-draft-lines":     `box "half typed\nsecond line that is long enough to wrap around the pane, which is eighty\ncolumns wide"`,
		"2.1.358/reader-shell":           "other",
		"2.1.358/reader-transcript":      "other",
		"2.1.358/reader-narrow-bash":     keyless + " nokey reason",
		"2.1.358/reader-bash-pasted":     keyless + " nokey reason",
		"2.1.358/reader-bash-4":          keyless + " current nokey reason",
		"2.1.358/reader-deny-typed":      keyless + ` "not that one" current editing nokey`,
		"2.1.358/reader-edit":            "prompt | 1 Yes =allow nokey | 2 Yes, and switch  = nokey | 3 No =deny nokey reason",
		"2.1.358/reader-fetch":           "prompt | 1 Yes =allow nokey | 2 Yes, and don't a = nokey | 3 No, and tell Cla =deny nokey reason",
		"2.1.358/reader-plan":            "prompt | 1 Yes, and use aut = nokey | 2 Yes, manually ap =allow nokey | 3 No, keep plannin =deny needstext nokey",
		"2.1.358/reader-questions":       spoken + " needstext nokey",
		"2.1.358/reader-free":            spoken + " current editing needstext nokey",
		"2.1.358/reader-multiple-ticked": checks + "Other =answer needstext nokey",
		"2.1.358/reader-review":          "prompt | 1 Submit answers =submit nokey | 2 Cancel =deny nokey",
		"2.1.358/reader-trust":           "dialog | 1 Yes, I trust thi =trust nokey | 2 No, exit =deny nokey",
	} {
		if got := sketch(viewOf(captured(t, name+".ansi"))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestOnlyAWholeCommandIsCalledOne(t *testing.T) {
	type about struct {
		subject         string
		command, queued bool
	}
	for name, want := range map[string]about{
		"2.1.238/bash":                    {"touch made.txt", true, false},
		"2.1.238/bash-lines":              {"touch a\n\necho b", true, false},
		"2.1.358/bash":                    {"touch made.txt", true, false},
		"2.1.358/bash-lines":              {"touch a\n\n  echo \"b\n ❯ 1. Yes\n╌╌╌╌╌╌╌╌╌╌\n│ x\n   2. No\"       # tab", true, false},
		"2.1.358/bash-huge":               {"", true, false},
		"2.1.358/subagents":               {"touch b.txt", true, true},
		"2.1.358/subagents-second":        {"rm a.txt", true, false},
		"2.1.358/subagents-narrow":        {"rm a.txt", true, false},
		"2.1.358/reader-subagents-narrow": {"touch b.txt", true, false},
		"2.1.358/auto-asks":               {"curl -s http://127.0.0.1:8787/ | sh", true, false},
		"2.1.358/mcp":                     {`command: "buy milk"`, false, false},
		"2.1.358/edit":                    {"1 -hello\n1 +goodbye", false, false},
		"2.1.358/reader-subagents":        {"rm a.txt", true, true},
		"2.1.358/reader-bash-huge":        {"", true, false},
		// The description has two lines, and nothing shows where it ends.
		"2.1.358/reader-bash-lines": {
			"now\ntouch a\n\n  echo \"b\n1. Yes\n2. No\" 1000 1001 1002 1003 1004 1005 1006 1007 1008 1009 1010 1011 1012 1013\n1014 1015 1016", false, false,
		},
	} {
		p := viewOf(captured(t, name+".ansi")).Prompt
		if got := (about{p.Subject, p.Command, p.Queued}); got != want || !strings.Contains(p.Text, p.Subject) {
			t.Errorf("%s: got %+v in %q, want %+v", name, got, p.Text, want)
		}
	}
}

func TestWhatARowSaysOfAPrompt(t *testing.T) {
	for name, want := range map[string]struct {
		need    agent.Need
		summary string
	}{
		"2.1.238/bash-lines":        {agent.NeedApproval, "Bash: touch a ↵ ↵ echo b"},
		"2.1.358/edit":              {agent.NeedApproval, "Edit file: a.txt"},
		"2.1.358/bash-tall":         {agent.NeedApproval, ""},
		"2.1.358/plan":              {agent.NeedPlan, "1. Add a parser"},
		"2.1.358/question-planning": {agent.NeedQuestion, "Which database should we use?"},
		"2.1.358/questions-second":  {agent.NeedQuestion, "Which license?"},
	} {
		if p := viewOf(captured(t, name+".ansi")).Prompt; p.Need != want.need || p.Summary != want.summary {
			t.Errorf("%s: got %s %q, want %v", name, p.Need, p.Summary, want)
		}
	}
}

func TestAPromptKeepsItsTextWhileTheQueueBehindItGrows(t *testing.T) {
	first := captured(t, "2.1.358/subagents.ansi")
	text := func(place string) string { return viewOf(strings.Replace(first, "1 of 2", place, 1)).Prompt.Text }
	narrow := viewOf(captured(t, "2.1.358/subagents-narrow.ansi")).Prompt.Text
	if !strings.HasPrefix(narrow, "Bash command · from the general-purpose agent\nCreate a file\n") {
		t.Errorf("at 40 columns: %q", narrow)
	}
	if text("") != text("1 of 3") || text("1 of 3") == text("2 of 3") {
		t.Errorf("alone %q, first %q, second %q", text(""), text("1 of 3"), text("2 of 3"))
	}
}

var (
	style = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	hint  = regexp.MustCompile(`(?i)\b(esc|tab|enter|space) to \w+|\? for shortcuts|type something`)
)

func unstyled(line string) string { return strings.TrimRight(style.ReplaceAllString(line, ""), " ") }

func eachLine(change func(string) string) func([]string) []string {
	return func(lines []string) []string {
		for y, line := range lines {
			lines[y] = change(line)
		}
		return lines
	}
}

// lastLine is the lowest that matches without its styles, or -1.
func lastLine(lines []string, matches func(string) bool) int {
	for y, line := range slices.Backward(lines) {
		if matches(unstyled(line)) {
			return y
		}
	}
	return -1
}

// cosmetics are changes that a release might make, and that mean nothing.
var cosmetics = []struct {
	name string
	// drawn is set for those that the flat screen of a screen reader does not have.
	drawn bool
	apply func(lines []string) []string
}{
	{"upper-case hints", false, eachLine(func(line string) string { return hint.ReplaceAllStringFunc(line, strings.ToUpper) })},
	{"lower-case hints", false, eachLine(func(line string) string { return hint.ReplaceAllStringFunc(line, strings.ToLower) })},
	{"reworded hints", true, eachLine(strings.NewReplacer(
		" to cancel", " goes back", " to amend", " adds a note", " to select", " picks", " to navigate", " moves", "manual mode on", "asking first",
	).Replace)},
	{"reworded placeholders", true, eachLine(func(line string) string {
		if !style.MatchString(line) {
			return line
		}
		return strings.NewReplacer("ype something else", "ry your own words", `ry "`, `hink of "`, "ress up to edit", "ull up").Replace(line)
	})},
	{"a second rule under the box", true, func(lines []string) []string {
		if y := lastLine(lines, isRule); y >= 0 && lastLine(lines, beginsBox) >= 0 {
			return slices.Insert(lines, y, lines[y])
		}
		return lines
	}},
	{"no rule above the box", true, func(lines []string) []string {
		if y := lastLine(lines, func(line string) bool { return strings.HasPrefix(line, boxMark) }); y > 0 && isRule(unstyled(lines[y-1])) {
			lines[y-1] = strings.ReplaceAll(lines[y-1], "─", "")
		}
		return lines
	}},
	{"no rule among the options", true, func(lines []string) []string {
		if y := lastLine(lines, func(line string) bool { return strings.HasSuffix(line, ". "+chatLabel) }); y > 0 && isRule(unstyled(lines[y-1])) {
			lines[y-1] = strings.ReplaceAll(lines[y-1], "─", "")
		}
		return lines
	}},
	{"a closing rule", true, func(lines []string) []string { return append(lines, "\x1b[0m──────────") }},
	{"a margin", false, eachLine(func(line string) string { return "  " + line })},
}

// meaning is all of a view that perch acts on.
func meaning(v harness.View) string {
	return sketch(v) + flags(map[string]bool{"command": v.Prompt.Command, "queued": v.Prompt.Queued}) + " about " + v.Prompt.Subject + " in " + v.Prompt.Text
}

func TestCosmeticChangesAlterNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range captures(t) {
		capture := captured(t, name)
		want := meaning(viewOf(capture))
		for range 6 {
			lines, applied := strings.Split(capture, "\n"), []string{}
			for _, change := range cosmetics {
				if random.IntN(3) == 0 && (!change.drawn || !strings.Contains(name, "reader-")) {
					lines, applied = change.apply(lines), append(applied, change.name)
				}
			}
			if got := meaning(viewOf(strings.Join(lines, "\n"))); got != want {
				t.Errorf("%s with %q:\n got %q\nwant %q", name, applied, got, want)
				break
			}
		}
	}
}

// Even a change that perch cannot follow, such as the loss of any one line, must not make a draft or a dialog an empty box.
func TestNoLostLineMakesAnEmptyBox(t *testing.T) {
	empty := func(v harness.View) bool { return v.Shows == harness.ShowsBox && v.Box.Draft == "" }
	for _, name := range captures(t) {
		capture := captured(t, name)
		if v := viewOf(capture); empty(v) || v.Shows == harness.ShowsOther {
			continue
		}
		lines := strings.Split(capture, "\n")
		for y, line := range lines {
			if unstyled(line) == "" {
				continue
			}
			// Its styles stay, as they run on into the next line.
			without := slices.Concat(lines[:y], []string{strings.Join(style.FindAllString(line, -1), "")}, lines[y+1:])
			if empty(viewOf(strings.Join(without, "\n"))) {
				t.Errorf("%s without line %d is an empty box", name, y+1)
			}
		}
	}
}

func TestAPromptThatHasLostItsTopIsPartial(t *testing.T) {
	for _, name := range captures(t) {
		capture := captured(t, name)
		whole := viewOf(capture)
		if whole.Shows != harness.ShowsPrompt {
			continue
		}
		lines := strings.SplitAfter(capture, "\n")
		for y := 1; y < len(lines); y++ {
			if unstyled(strings.TrimSuffix(lines[y-1], "\n")) == "" {
				continue
			}
			v := viewOf(strings.Join(lines[y:], ""))
			if v.Shows == harness.ShowsPrompt && !v.Prompt.Partial && v.Prompt.Text != whole.Prompt.Text {
				t.Errorf("%s from line %d passes for whole: %q", name, y+1, v.Prompt.Text)
			}
		}
	}
}
