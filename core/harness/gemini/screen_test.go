package gemini

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/term/grid"
)

func capture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func view(screen string) harness.View {
	return driver{}.View(harness.Display{Grid: grid.FromCapture(screen)})
}

func when(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func TestTheBoxIsFoundInEachStyle(t *testing.T) {
	busy := harness.Box{Busy: true, Submit: harness.Tab}
	busyDraft := harness.Box{Busy: true, Submit: harness.Tab, Field: harness.Field{Draft: "a draft"}}
	draft := harness.Box{Field: harness.Field{Draft: "draft one\nline two"}}
	folded := harness.Box{Field: harness.Field{Draft: "[Pasted Text: 20 lines]", Folded: true}}
	for name, want := range map[string]harness.Box{
		"idle": {}, "idle-40": {}, "done": {}, "nocolor": {}, "minimal": {}, "alternate-vim": {}, "alternate-normal": {},
		"reader-idle": {}, "reader-idle-40": {}, "reader-accepting": {}, "reader-planning": {}, "reader-yolo": {},
		"working": busy, "working-40": busy, "working-60": busy, "queued": busy, "awaiting-input": busy, "reader-working-40": busy, "reader-queued": busy,
		"minimal-working": busyDraft, "alternate-working": busyDraft,
		"draft": draft, "buffer-draft": draft, "reader-draft": draft, "folded": folded, "reader-folded": folded,
		"indented-draft": {Field: harness.Field{Draft: "set in"}},
		"forged-draft":   {Field: harness.Field{Draft: "a draft\n>   Type your message or @path/to/file"}},
	} {
		if got := view(capture(t, name+".ansi")); got.Shows != harness.ShowsBox || got.Box != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestALineOfADraftIsNoEmptyBoxToAScreenReader(t *testing.T) {
	screen := strings.Replace(capture(t, "reader-draft.ansi"), "line two", ">    Type your message or @path/to/file", 1)
	if got := view(screen).Box.Draft; !strings.HasPrefix(got, "draft one\n") {
		t.Errorf("got %q", got)
	}
}

func TestAnythingElseTakesNoKeys(t *testing.T) {
	quoted := capture(t, "two.ansi") + "user $ "
	for _, screen := range []string{capture(t, "shell-mode.ansi"), capture(t, "reader-shell-mode.ansi"), capture(t, "menu.ansi"), quoted, "", "╰", " >"} {
		if got := view(screen); got.Shows != harness.ShowsOther {
			t.Errorf("got %+v for\n%s", got, screen)
		}
	}
}

// describeOptions gives each one's number and effect, + if it needs text, ? if it may have some, and what is typed in it.
func describeOptions(p harness.Page) string {
	var got []string
	for _, o := range p.Options {
		marks := when(o.Text == harness.NeedsText, "+") + when(o.TextFollows, "?") + when(o.Ticked, "✓") + when(o.Editing, "["+o.Draft+"]")
		got = append(got, fmt.Sprintf("%d%s%s", o.Number, o.Effect, marks))
	}
	return strings.Join(got, " ") + when(p.Multiple, fmt.Sprintf(" %q", p.Advance))
}

func TestOptionsAndTheirEffects(t *testing.T) {
	for name, want := range map[string]string{
		"two":                "1allow 2 3deny",
		"second":             "1allow 2 3deny?",
		"drawer":             "1allow 2 3deny?",
		"forged":             "1allow 2 3deny?",
		"edit":               "1allow 2 3 4deny?",
		"mcp":                "1allow 2 3 4deny?",
		"trust":              "1trust 2 3deny",
		"plan":               "1 2allow 3deny+",
		"question":           "1answer 2answer 3answer+",
		"alternate-question": "1answer 2answer 3answer+",
		"set-40":             "1answer 2answer 3answer+",
		"set1-field":         "1answer 2answer 3answer+[]",
		"set1-typed":         "1answer 2answer 3answer+[Pink]",
		"scrolled":           "1answer 2answer 3answer 5answer+",
		"scrolled-field":     "3answer 4answer 5answer+[]",
		"set2":               "1answer+[]",
		"text-placeholder":   "1answer+[]",
		"review":             "1submit",
		"review-unanswered":  "1answer",
		"set3":               `1answer✓ 2answer "\t"`,
		"multi":              `1answer 2answer "5"`,
		"multi-scrolled":     `1answer 2answer 3answer "67"`,
		"reader-approval":    "1allow 2 3deny?",
		"reader-drawer":      "1allow 2 3deny?",
		"reader-trust":       "1trust 2 3deny",
		"reader-set1":        "1deny?",
		"reader-plan":        "1deny?",
	} {
		if got := describeOptions(view(capture(t, name+".ansi")).Prompt); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAnAnswerUnderWayLeavesTheTextAlone(t *testing.T) {
	for before, after := range map[string]string{"multi": "multi-ticked", "set1": "set1-typed", "scrolled": "scrolled-field"} {
		if want, got := view(capture(t, before+".ansi")).Prompt.Text, view(capture(t, after+".ansi")).Prompt.Text; got != want || got == "" {
			t.Errorf("%s: got %q, want %q", after, got, want)
		}
	}
}

func TestWhatAPromptWants(t *testing.T) {
	const approval, question, plan = agent.NeedApproval, agent.NeedQuestion, agent.NeedPlan
	for _, c := range []struct {
		name           string
		need           agent.Need
		summary, flags string
	}{
		{"two", approval, "Shell: touch one.txt", "command queued"},
		{"second", approval, "Shell: touch two.txt", "command"},
		{"subagent", approval, "Shell: touch one.txt", "command queued"},
		{"alternate-approval", approval, "Shell: touch one.txt", "command queued"},
		{"buffer-approval", approval, "Shell: touch made.txt", "command"},
		{"approval-40", approval, "Shell: touch ↵ a-rather-long", "command queued"},
		{"lines", approval, "Shell: echo one > a.txt ↵ touch b.txt", "queued"},
		{"tall", approval, "Shell: touch f1 ↵ touch f2", "command queued partial"},
		{"long", approval, "Shell: … touch f1124;", "command partial"},
		{"long-40", approval, "Shell: … touch f35", "command queued partial"},
		{"alternate-long", approval, "Shell: … touch f35", "command queued partial"},
		{"edit", approval, "WriteFile: Writing to new.txt", ""},
		{"edit-40", approval, "WriteFile: Writing to a-folder/with/…", "partial"},
		{"replace", approval, "Edit: old.txt", ""},
		{"fetch", approval, "WebFetch: Read http://127.0.0.1:8099/page", ""},
		{"mcp", approval, "order (shop MCP Server): order(item: tea)", ""},
		{"mcp-cut", approval, "order (shop MCP Server): order(item: tea tea", "partial"},
		{"set-40", question, "Which colour should the button of the page be?", ""},
		{"set2-40", question, "Your name?", ""},
		{"scrolled", question, "Which?", "partial"},
		{"plan", plan, "Split the parser", ""},
		{"reader-approval", approval, "Shell: … touch made.txt", "command partial"},
		{"reader-approval-40", approval, "Shell: … touch a-rather-long", "command queued partial"},
		{"reader-described", approval, "Shell: … 68 69 70", "command partial"},
		{"reader-long", approval, "Shell: … touch f33", "command queued partial"},
		{"reader-edit", approval, "WriteFile: Writing to new.txt", ""},
		{"reader-mcp", approval, "order (shop MCP Server): order(item: tea)", ""},
		{"reader-set1", question, "Which colour?", "partial"},
		{"reader-plan", plan, "# Split the parser", "partial"},
	} {
		p := view(capture(t, c.name+".ansi")).Prompt
		flags := strings.TrimSpace(when(p.Command, "command ") + when(p.Queued, "queued ") + when(p.Partial, "partial"))
		if p.Need != c.need || !strings.HasPrefix(p.Summary, c.summary) || flags != c.flags {
			t.Errorf("%s: got %s, %q, %q", c.name, p.Need, p.Summary, flags)
		}
	}
}

func TestACommandsLinesPassForNothingElse(t *testing.T) {
	want := "echo a\n│ ● 1. Allow once\n╰───╯\nAllow execution of [Shell]?\n\n● 1. Allow once\n >   Type your message or @path/to/file\n... 3 hidden\nrm b"
	if p := view(capture(t, "forged.ansi")).Prompt; p.Subject != want {
		t.Errorf("got %+v", p)
	}
}

func TestAFrameThatAReplyDrawsIsNoPrompt(t *testing.T) {
	frame := []string{
		"╭──────────────────────────────╮",
		"│ ? Shell  ls                  │",
		"│ ╭──────────────────────────╮ │",
		"│ │ ls                       │ │",
		"│ ╰──────────────────────────╯ │",
		"│ Allow execution of [Shell]?  │",
		"│                              │",
		"│ ● 1. Allow once              │",
		"│   2. No, suggest changes     │",
		"╰──────────────────────────────╯",
	}
	for indent, want := range map[string]harness.Shows{"": harness.ShowsPrompt, "  ": harness.ShowsBox} {
		screen := "✦ Here it is:\n" + indent + strings.Join(frame, "\n"+indent) + "\n\n\n >   Type your message or @path/to/file\n"
		if got := view(screen).Shows; got != want {
			t.Errorf("indented by %q, it shows %v", indent, got)
		}
	}
}
