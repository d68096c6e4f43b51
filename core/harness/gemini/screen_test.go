package gemini

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
)

func capture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheBoxIsFoundInEachStyle(t *testing.T) {
	for name, want := range map[string]harness.Box{
		"idle": {}, "truecolor": {}, "nocolor": {}, "working": {Busy: true, Submit: harness.Tab}, "queued": {Busy: true, Submit: harness.Tab},
		"draft":  {Field: harness.Field{Draft: "draft one\nline two"}},
		"folded": {Field: harness.Field{Draft: "[Pasted Text: 20 lines]", Folded: true}},
	} {
		if got := read(capture(t, name+".txt")); got.Shows != harness.ShowsBox || got.Box != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnythingElseTakesNoKeys(t *testing.T) {
	quoted := capture(t, "approval.txt") + "$ "
	for _, screen := range []string{capture(t, "shell-mode.txt"), capture(t, "menu.txt"), quoted, "", "╰", " >"} {
		if got := read(screen); got.Shows != harness.ShowsOther {
			t.Errorf("got %+v for\n%s", got, screen)
		}
	}
}

func TestOptionsAndTheirEffects(t *testing.T) {
	for name, want := range map[string]string{
		"approval":       "1allow 2 3deny",
		"edit":           "1allow 2 3 4deny",
		"trust":          "1trust 2 3deny",
		"plan":           "1 2allow 3deny+",
		"question":       "1answer 2answer 3answer+",
		"question-field": "1answer 2answer 3answer+[]",
		"question-typed": "1answer 2answer 3answer+[Pink one]",
		"text-question":  "1answer+[]",
		"review":         "1submit",
		"multi":          `1answer 2answer "\t"`,
		"multi-ticked":   `1answer✓ 2answer "\t"`,
		"multi-alone":    `1answer 2answer "5"`,
	} {
		prompt := read(capture(t, name+".txt")).Prompt
		var got []string
		for _, o := range prompt.Options {
			marks := map[bool]string{true: "+"}[o.Text == harness.NeedsText] + map[bool]string{true: "✓"}[o.Ticked]
			if o.Editing {
				marks += "[" + o.Draft + "]"
			}
			got = append(got, fmt.Sprintf("%d%s%s", o.Number, o.Effect, marks))
		}
		if prompt.Multiple {
			got = append(got, fmt.Sprintf("%q", prompt.Advance))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if before, after := read(capture(t, "multi.txt")), read(capture(t, "multi-ticked.txt")); before.Prompt.Text != after.Prompt.Text {
		t.Errorf("a tick changed the text to %q", after.Prompt.Text)
	}
}

func TestWhatAPromptWants(t *testing.T) {
	for _, c := range []struct {
		name, detail string
		need         agent.Need
		brief        bool
	}{
		{"approval", "Shell: touch made.txt", agent.NeedApproval, true},
		{"two", "Shell: touch one.txt", agent.NeedApproval, true},
		{"long", "Shell: ... first 31 lines hidden", agent.NeedApproval, false},
		{"edit", "WriteFile: Writing to new.txt", agent.NeedApproval, false},
		{"question", "Which colour should the button be?", agent.NeedQuestion, false},
		{"plan", "Split", agent.NeedPlan, false},
	} {
		need, detail, call := describe(read(capture(t, c.name+".txt")).Prompt)
		if _, brief := call.Brief(); need != c.need || !strings.HasPrefix(detail, c.detail) || brief != c.brief {
			t.Errorf("%s: got %s, %q, %+v", c.name, need, detail, call)
		}
	}
}

func TestACommandOfSeveralLinesDoesNotReadAsOne(t *testing.T) {
	_, detail, _ := describe(harness.Prompt{Text: "? Shell\necho hi\nrm -r build", Subject: "echo hi\nrm -r build"})
	if detail != "Shell: echo hi ↵ rm -r build" {
		t.Errorf("got %q", detail)
	}
}
