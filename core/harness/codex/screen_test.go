package codex

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"perch/core/grid"
	"perch/core/harness"
)

func capture(t *testing.T, name string) string {
	t.Helper()
	raw, err := os.ReadFile("testdata/screens/" + name + ".ans")
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(raw), "\n")
}

func view(styled string) harness.View {
	return driver{}.View(harness.Display{Grid: grid.FromCapture(styled)})
}

func TestBoxes(t *testing.T) {
	var tall []string
	for n := 42; n <= 60; n++ {
		tall = append(tall, fmt.Sprint(n))
	}
	for name, want := range map[string]harness.Box{
		"idle": {}, "done": {}, "narrow": {}, "working": {Busy: true}, "queued": {Busy: true},
		"draft":  {Field: harness.Field{Draft: "hello there\n  second line\n\n1. fourth"}},
		"folded": {Field: harness.Field{Draft: "[Pasted Content 3892 chars]", Folded: true}},
		"tall":   {Field: harness.Field{Draft: strings.Join(tall, "\n")}},
		"shell":  {Field: harness.Field{Draft: "!ls"}},
		"at":     {Field: harness.Field{Draft: "see @a"}},
	} {
		if name != "shell" {
			want.Submit = harness.Tab
		}
		if got := view(capture(t, name)); got.Shows != harness.ShowsBox || got.Box != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestScreensThatTakeNoKeys(t *testing.T) {
	for _, name := range []string{"starting", "picker", "agents", "menu", "search", "browsing", "help", "reconnecting"} {
		if got := view(capture(t, name)); got.Shows != harness.ShowsOther {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	// Text can spell a prompt, but cannot style one.
	if got := view(grid.FromCapture(capture(t, "approval")).Text()); got.Shows != harness.ShowsOther {
		t.Errorf("a prompt in plain text: got %+v", got)
	}
}

func TestPrompts(t *testing.T) {
	const run, colour = "Would you like to run the following command?", "Question 1/2 Which colour?"
	for _, c := range []struct {
		name, text, subject, effects string
		shows                        harness.Shows
	}{
		{"approval", run, "touch made.txt && sleep 1", "allow,,deny", harness.ShowsPrompt},
		{"approval-narrow", run, "touch made.txt && sleep 1", "allow,,deny", harness.ShowsPrompt},
		{"edit", "Would you like to make the following edits?", "", "allow,,deny", harness.ShowsPrompt},
		{"question", colour, "", "answer,answer,answer", harness.ShowsPrompt},
		{"question-narrow", colour, "", "answer,answer,answer", harness.ShowsPrompt},
		{"plan", planQuestion, "", ",,deny", harness.ShowsPrompt},
		{"trust", "Folder access", "", "trust,", harness.ShowsDialog},
		{"resume-folder", "Working directory", "", ",,,", harness.ShowsDialog},
	} {
		got := view(capture(t, c.name))
		var effects []string
		for _, o := range got.Prompt.Options {
			effects = append(effects, string(o.Effect))
		}
		p := got.Prompt
		if got.Shows != c.shows || !strings.HasPrefix(harness.Words([]string{p.Text}), c.text) || p.Subject != c.subject || p.Partial ||
			strings.Join(effects, ",") != c.effects || !p.Options[0].Current {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestACommandThatIsCutOffIsPartial(t *testing.T) {
	if p := view(capture(t, "long")).Prompt; !p.Partial || !strings.HasSuffix(p.Subject, "echo 'line 19' 1. x") || len(p.Options) != 3 {
		t.Errorf("got %+v", p)
	}
}

func TestNotesAreTheFieldOfTheLastAnswer(t *testing.T) {
	for name, draft := range map[string]string{"question-notes-empty": "", "question-notes": "my own"} {
		p := view(capture(t, name)).Prompt
		if o := p.Options[2]; !o.Editing || o.Draft != draft || o.Text != harness.MayHaveText || p.Text != view(capture(t, "question")).Prompt.Text {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestNoCutOfAScreenPanics(t *testing.T) {
	entries, _ := os.ReadDir("testdata/screens")
	for _, entry := range entries {
		lines := strings.Split(capture(t, strings.TrimSuffix(entry.Name(), ".ans")), "\n")
		for i := range lines {
			view(strings.Join(lines[i:], "\n"))
			view(strings.Join(lines[:i], "\n"))
		}
	}
}
