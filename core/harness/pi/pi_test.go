package pi

import (
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
)

const (
	capture = "testdata/session.jsonl"
	path    = ".pi/agent/sessions/--api--/a.jsonl"

	atRest  = "────\n\n────\n~/api\n"
	atWork  = "── ⠋ Working ──\n\n────\n~/api\n"
	askLine = "────\n\n Allow it?\n really\n\n → Yes\n   No\n\n ↑↓ navigate  enter select  escape/ctrl+c cancel\n\n────\n~/api\n"
)

// started is just before the capture's first record, and now well after its last.
var (
	started = time.Date(2026, 12, 30, 4, 4, 54, 0, time.UTC)
	now     = started.Add(2 * time.Minute)
)

func TestTheRecordsAndTheScreenGiveTheState(t *testing.T) {
	for _, c := range []struct {
		through      string
		n            int
		screen, want string
	}{
		{`"user"`, 1, "", "working"},
		{`"stop"`, 1, "", "done Hi there"},
		{`"stop"`, 1, atWork, "working"},
		{`"toolUse"`, 1, atWork, "working bash: sleep 20"},
		{`"toolUse"`, 1, askLine, "waiting approval Allow it? · bash: sleep 20"},
		{`"toolUse"`, 1, askLine + atWork, "working bash: sleep 20"},
		{`"stop"`, 1, askLine, "waiting dialog Allow it?"},
		{`"stop"`, 1, " ✓ New session started\n\n" + atRest, "idle"},
		{`"aborted"`, 2, atRest, "idle"},
		{`"error"`, 1, atRest, "failed 400: "},
		{"context_edit", 2, "", "working retry Retry 2 · 503: "},
		{"context_edit", 2, atRest, "idle"},
		{"context_edit", 3, atWork, "working retry Retry 1 · 429: "},
		{`"errorMessage":"429`, 4, atRest, "failed 429: "},
	} {
		s := harnesstest.NewScene(t, now)
		s.Run(7, 1, "pi", started, now)
		s.Run(8, 7, "pi", started, now)
		s.Write(path, harnesstest.LinesThrough(t, capture, c.through, c.n), now)
		if c.screen != "" {
			s.Screens[7] = c.screen
		}
		if got := s.Rows(spec); !strings.HasPrefix(got, "7 "+c.want) || strings.Contains(got, "; ") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestATurnWithNoScreenIsUnknownOnceNothingIsDrawn(t *testing.T) {
	s := harnesstest.NewScene(t, now)
	s.Run(7, 1, "pi", started, now.Add(-time.Minute))
	s.Write(path, harnesstest.LinesThrough(t, capture, `"toolUse"`, 1), now)
	if got := s.Rows(spec); got != "7 unknown "+harness.StandsStill {
		t.Errorf("got %q", got)
	}
}

func TestAFileGoesToTheProcessThatWroteIt(t *testing.T) {
	const prompt = " do:say Hi there\n do:bash sleep 2"
	const doubt = "unknown Several run in its folder"
	long := started.Add(-time.Hour)
	for name, c := range map[string]struct {
		firstStarted, secondStarted, firstDrawn time.Time
		screens                                 map[int]string
		first, second                           string
	}{
		"made at its start":       {long, started, now, nil, "idle", "done"},
		"on its screen":           {long, started, now, map[int]string{7: prompt, 8: atRest}, "done", "idle"},
		"the other one was still": {long, long, long, nil, "idle", "done"},
		"off its screen":          {long, long, long, map[int]string{8: atRest}, "idle", doubt},
		"a few letters":           {long, long, now, map[int]string{7: " Hi there", 8: atRest}, doubt, doubt},
		"on both screens":         {long, long, now, map[int]string{7: prompt, 8: prompt}, doubt, doubt},
		"nothing tells":           {long, long, now, nil, doubt, doubt},
	} {
		s := harnesstest.NewScene(t, now)
		s.Run(7, 1, "pi", c.firstStarted, c.firstDrawn)
		s.Run(8, 1, "node /usr/bin/pi", c.secondStarted, now)
		s.Screens = c.screens
		s.Write(path, harnesstest.LinesThrough(t, capture, `"stop"`, 1), now)
		if got := s.Rows(spec); !strings.HasPrefix(got, "7 "+c.first) || !strings.Contains(got, "; 8 "+c.second) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAScreenFromBeforeTheWordsWereDrawnDecidesNothing(t *testing.T) {
	s := harnesstest.NewScene(t, now)
	s.Run(7, 1, "pi", started.Add(-time.Hour), now)
	s.Run(8, 1, "pi", started.Add(-time.Hour), now)
	s.Screens = map[int]string{7: "run the tests again", 8: atRest}
	again := `{"type":"message","id":"x","timestamp":"` + now.Format(time.RFC3339) + `","message":{"role":"user","content":"run the tests again"}}` + "\n"
	s.Write(path, harnesstest.LinesThrough(t, capture, `"stop"`, 1)+again, now)
	for later, want := range map[time.Duration]string{0: "7 idle; 8 idle", time.Second: "7 working; 8 idle"} {
		s.Now = now.Add(later)
		if got := s.Rows(spec); got != want {
			t.Errorf("after %v: got %q", later, got)
		}
	}
}

func TestWithNoScreenAFolderThatAwaitsTrustIsUnknown(t *testing.T) {
	s := harnesstest.NewScene(t, now)
	s.Cwd = s.Home + "/src/api"
	s.Run(7, 1, "pi", started, now)
	for _, step := range []struct{ file, content, want string }{
		{"src/api/README", "", "7 idle"},
		{"src/api/.pi/settings.json", "{}", "7 unknown"},
		{".pi/agent/trust.json", `{"` + s.Home + `/src": true}`, "7 idle"},
	} {
		s.Write(step.file, step.content, now)
		if got := s.Rows(spec); !strings.HasPrefix(got, step.want) {
			t.Errorf("with %s: got %q", step.file, got)
		}
	}
}

func TestAResumedSessionIsKnownByItsScreen(t *testing.T) {
	s := harnesstest.NewScene(t, now)
	s.Run(7, 1, "pi", now.Add(-time.Second), now)
	s.Write(path, harnesstest.LinesThrough(t, capture, `"stop"`, 2), started)
	for screen, known := range map[string]bool{atRest: false, " Hello from the model.\n" + atRest: true} {
		s.Screens[7] = screen
		if rows := s.Sight(spec); len(rows) != 1 || rows[0].State != agent.Idle || (rows[0].Local.Transcript != "") != known {
			t.Errorf("%q: got %+v", screen, rows)
		}
	}
}

func TestReadFollowsTheBranchThatIsInUse(t *testing.T) {
	records := harnesstest.LinesThrough(t, capture, `"stop"`, 2)
	branch := `{"type":"message","id":"x","parentId":"45659ff7","message":{"role":"user","content":"instead"}}` + "\n"
	back := `{"type":"message","id":"y","parentId":"0222ba7c","message":{"role":"bashExecution","command":"ls"}}` + "\n"
	for more, want := range map[string]string{branch: "Hi there|instead", branch + back: "Hi there|also this|Hello from the model.|!ls"} {
		s := harnesstest.NewScene(t, now)
		s.Write("log", records+more, now)
		turns, err := harness.LogReader(spec.Decode).Turns(t.Context(), agent.Agent{Local: agent.Local{Transcript: s.Home + "/log"}}, 10)
		var texts []string
		for _, turn := range turns {
			texts = append(texts, turn.Text)
		}
		if _, got, _ := strings.Cut(strings.Join(texts, "|"), "|"); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func FuzzSession(f *testing.F) { harnesstest.FuzzLog(f, spec.Decode, "testdata/*.jsonl") }
