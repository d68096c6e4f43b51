package gemini

import (
	"strings"
	"testing"

	"perch/core/fuzztest"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
)

func FuzzView(f *testing.F) { harnesstest.FuzzScreens(f, Driver{}, "testdata/*.txt") }

// The observer reads a screen as text, with no grid between.
func FuzzTerminal(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.txt")...)
	fuzztest.Seed(f, "✋  Action Required (api)", "◇  Ready (✋)")
	f.Fuzz(func(t *testing.T, s string) {
		if v := read(s); v.Shows == harness.ShowsPrompt {
			if need, _, _ := describe(v.Prompt); need == "" {
				t.Errorf("no need for %+v", v)
			}
		}
		if question := startupQuestion(s); !strings.Contains(s, question) {
			t.Errorf("made up %q", question)
		}
		if titleSign(harness.Title{Text: "◇  Ready (" + s + ")"}) != ready {
			t.Errorf("the folder %q changes the title's meaning", s)
		}
	})
}

func FuzzChat(f *testing.F) {
	harnesstest.SeedLines(f, "testdata/*.jsonl")
	f.Fuzz(func(t *testing.T, lines string) {
		var c chat
		h := history{turns: new([]harness.Turn)}
		for line := range strings.Lines(lines) {
			c.take([]byte(line))
			h.take([]byte(line))
		}
		if c.last == undone || c.last == foreign || c.last != nothing && c.at.IsZero() {
			t.Errorf("no state of a turn: %+v", c.turn)
		}
		fuzztest.Plain(t, c.text)
		harnesstest.CheckTurns(t, *h.turns)
	})
}
