package harnesstest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/fuzztest"
	"perch/core/term/grid"
)

// FuzzScreens checks that a driver makes something that can be acted on of any screen. The files that the pattern matches are the seeds.
func FuzzScreens(f *testing.F, driver harness.Driver, pattern string) {
	for _, capture := range fuzztest.Files(f, pattern) {
		f.Add(capture, uint8(0))
	}
	f.Fuzz(func(t *testing.T, capture string, lost uint8) {
		// A screen caught halfway through its drawing lacks a row.
		rows := strings.Split(capture, "\n")
		rows[int(lost)%len(rows)] = ""
		v := driver.View(harness.Display{Grid: grid.FromCapture(strings.Join(rows, "\n"))})
		if asks := v.Shows == harness.ShowsPrompt || v.Shows == harness.ShowsDialog; asks != (len(v.Prompt.Options) > 0) {
			t.Fatalf("a prompt has options, and nothing else has: %+v", v)
		}
		seen, highlighted := map[int]bool{}, 0
		for _, o := range v.Prompt.Options {
			if o.Current {
				highlighted++
			}
			if o.Number < 1 || seen[o.Number] || highlighted > 1 {
				t.Fatalf("option %d of %s", o.Number, describe(v))
			}
			seen[o.Number] = true
		}
	})
}

// SeedLines adds each file that a pattern matches, and each run of three lines in it, which a fuzzer gets further with.
func SeedLines(f *testing.F, pattern string) {
	for _, content := range fuzztest.Files(f, pattern) {
		f.Add(content)
		for some := range slices.Chunk(slices.Collect(strings.Lines(content)), 3) {
			f.Add(strings.Join(some, ""))
		}
	}
}

// CheckVerdict fails unless a verdict has a state, and a need just when it waits.
func CheckVerdict(t *testing.T, v harness.Verdict) {
	t.Helper()
	if !slices.Contains(agent.States(), v.State) || (v.State == agent.Waiting) != (v.Need != "") {
		t.Fatalf("no valid verdict: %+v", v)
	}
}

// CheckTurns fails unless turns can be printed, with a line for each tool call and one turn for each reply.
func CheckTurns(t *testing.T, turns []agent.Turn) {
	t.Helper()
	for i, turn := range turns {
		fuzztest.Plain(t, turn.Tools...)
		if turn.Role != agent.User && (turn.Role != agent.Assistant || i > 0 && turns[i-1].Role == agent.Assistant) {
			t.Fatalf("turn %d of %+v", i, turns)
		}
	}
}

// FuzzLog checks that a decoder makes a state and turns that can be shown of any lines. The files that the pattern matches are the seeds.
func FuzzLog(f *testing.F, decode func(path string) harness.Decoder, pattern string) {
	SeedLines(f, pattern)
	path := filepath.Join(f.TempDir(), "log.jsonl")
	f.Fuzz(func(t *testing.T, lines string) {
		fuzztest.Write(t, path, lines)
		log, pass := harness.NewLog(path, decode), &harness.Pass{}
		log.Follow(pass)
		v := log.Records.Judge(pass)
		CheckVerdict(t, v)
		fuzztest.Plain(t, v.Detail, log.FirstPrompt())
		turns, err := harness.LogReader(decode).Turns(t.Context(), agent.Agent{Local: agent.Local{Transcript: path}}, 5)
		CheckTurns(t, turns)
		if err != nil || len(turns) > 5 {
			t.Errorf("%d turns, %v", len(turns), err)
		}
	})
}
