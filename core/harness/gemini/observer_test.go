package gemini

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestOnlyTheTerminalTellsAFinishedReplyFromAPendingCall(t *testing.T) {
	for _, c := range []struct {
		title, screen string
		want          agent.State
	}{
		{"◇  Ready (api)", "", agent.Done},
		{"✦  Working… (api)", "", agent.Working},
		{"Terminal - ✋  Action Required (api)", "", agent.Waiting},
		{"✋  Action Required (api)", "working.ansi", agent.Working},
		{"Gemini CLI (api)", "buffer-approval.ansi", agent.Waiting},
		{"", "idle.ansi", agent.Done},
		{"", "", agent.Unknown},
	} {
		s := newScene(t)
		s.launch(11)
		s.begin("a")
		s.record("a", "user", "go")
		s.record("a", "gemini", "On it.")
		if s.titles[11], s.screens[11] = c.title, ""; c.screen != "" {
			s.screens[11] = capture(t, c.screen)
		}
		s.expect(11, c.want, "")
		if atRest := c.want == agent.Done || c.want == agent.Unknown; atRest != (len(s.report.Titles) == 0) || len(s.report.Sightings) != 1 {
			t.Errorf("%+v: got %+v", c, s.report)
		}
	}
}

func TestTwoSessionsInAFolderKeepTheirOwnChats(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.begin("a")
	s.launch(21)
	s.begin("b")
	s.write("logs.json", fmt.Sprintf(`[{"sessionId":"a","message":"/clear","timestamp":%q}]`, s.stamp()))
	s.begin("c")
	s.now = s.now.Add(time.Minute)
	s.begin("script")
	for _, id := range []string{"c", "b", "script"} {
		s.record(id, "user", "go")
		s.record(id, "gemini", "from "+id)
	}
	s.expect(11, agent.Done, "from c")
	s.expect(21, agent.Done, "from b")
}

func TestSessionsThatStartTogetherAreNotGuessedAt(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.launch(21)
	s.begin("a")
	s.begin("b")
	s.record("a", "user", "go")
	s.record("a", "gemini", "On it.")
	s.titles[21], s.screens[21] = "✋  Action Required (api)", capture(t, "buffer-approval.ansi")
	s.expect(11, agent.Unknown, "cannot tell which chat")
	s.expect(21, agent.Waiting, "touch made.txt")
}

func TestAVersionThatKeepsNoKnownChatIsAProblem(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.write("chats/a.jsonl", "something new")
	s.now = s.now.Add(harness.StartGrace)
	if s.expect(11, agent.Unknown, "no chat file"); len(s.report.Problems) != 1 {
		t.Errorf("got %+v", s.report)
	}
}

func describeStep(c *chat) string {
	switch {
	case c.Stage == harness.NoTurn:
		return "none"
	case c.Stage == harness.TurnEnded:
		return string(c.Outcome.State)
	case c.beforePrompts != nil:
		return "prompt"
	case c.last.mayEnd:
		return "words"
	}
	return "calls"
}

func TestTheCopyOfTheHistoryAfterACancelIsNoTurn(t *testing.T) {
	var c chat
	var seen []string
	for line := range strings.Lines(capture(t, "chat-full.jsonl")) {
		c.Take([]byte(line))
		seen = append(seen, describeStep(&c))
	}
	want := "none prompt idle prompt words calls words prompt words calls words prompt words calls idle prompt idle prompt failed"
	if got := strings.Join(slices.Compact(seen), " "); got != want || c.Outcome.Detail != "API error: mock failure" {
		t.Errorf("got %s, %q", got, c.Outcome.Detail)
	}
	turns, err := harness.LogReader(spec().Decode).Turns(t.Context(), agent.Agent{Local: agent.Local{Transcript: "testdata/chat-full.jsonl"}}, 99)
	if err != nil || len(turns) != 13 || turns[5].Text != "Which colour? Red" || turns[2].Text != "All done." || !slices.Equal(turns[2].Tools, []string{"run_shell_command: touch made.txt && sleep 5"}) {
		t.Errorf("got %+v, %v", turns, err)
	}
}

func TestOnlySessionsAreRows(t *testing.T) {
	for command, want := range map[string]bool{
		"node --max-old-space-size=9 /usr/bin/gemini -m x":         true,
		`node.exe C:\npm\@google\gemini-cli\bundle\gemini.js -p x`: true,
		"gemini":                     true,
		"node /usr/bin/gemini --acp": true,
		"node /usr/bin/gemini mcp":   false,
		"node build.js gemini":       false,
		"node gemini.js":             false,
	} {
		syntax := spec().Args
		if args, ok := ownArgs(strings.Fields(command)); (ok && !syntax.Parse(args).Has(syntax.NoSession)) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestAChatFoundBeforeItsFirstLineIsWatched(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.write("chats/a.jsonl", "")
	if s.row(11); !slices.Contains(s.report.Paths, filepath.Join(s.dir, "chats", "a.jsonl")) {
		t.Errorf("got %v", s.report.Paths)
	}
}

func TestTheChatOfASessionThatHasEndedGoesToNoOther(t *testing.T) {
	for _, c := range []struct {
		watched bool
		gap     time.Duration
	}{{true, 20 * time.Second}, {false, 0}} {
		s := newScene(t)
		s.launch(21)
		if c.watched {
			s.launch(11)
		}
		s.begin("ended")
		s.now = s.now.Add(c.gap)
		s.begin("own")
		s.record("ended", "user", "go")
		s.record("ended", "gemini", "Not for the other.")
		s.row(21)
		s.report = s.Observe(harness.News{Now: s.now, Exited: []proc.Ref{{PID: 10}, {PID: 11}}})
		s.expect(21, agent.Unknown, "cannot tell which chat")
	}
}

func TestASessionKeepsItsChatWhenALaterOneEnds(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.begin("a")
	s.launch(21)
	s.begin("b")
	s.record("a", "user", "go")
	s.record("a", "gemini", "from a")
	s.row(11)
	s.report = s.Observe(harness.News{Now: s.now, Exited: []proc.Ref{{PID: 20}, {PID: 21}}})
	s.expect(11, agent.Done, "from a")
}

func TestRecordsOfAnUnknownFormAreAProblem(t *testing.T) {
	for _, line := range []string{`{"id":"1","role":"user","text":"go"}`, `{"id":"1","type":"user","content":"go"}`, "words"} {
		s := newScene(t)
		s.launch(11)
		s.begin("a")
		s.write("chats/a.jsonl", line)
		if s.expect(11, agent.Unknown, "does not know"); len(s.report.Problems) != 1 {
			t.Errorf("%s: got %q", line, s.report.Problems)
		}
		s.record("a", "user", "go")
		s.record("a", "gemini", "On it.")
		s.expect(11, agent.Done, "On it.")
	}
}

func TestNoRealRecordIsForeign(t *testing.T) {
	var c chat
	for line := range strings.Lines(capture(t, "chat-full.jsonl")) {
		c.Take([]byte(line))
		if c.UnknownFormat {
			t.Errorf("got %s", line)
		}
	}
}

func TestASessionInAContainerTakesNoChatOfTheHosts(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	for pid, e := range map[int]proctest.Entry{20: {}, 30: {Contained: true, Env: map[string]string{"SANDBOX": "box"}}} {
		e.Process, e.Args, e.Cwd = proc.Process{Ref: proc.Ref{PID: pid}, Name: "node", TTY: "b", Started: s.now}, []string{"node", "/bin/gemini"}, "/api"
		s.started = append(s.started, s.table.Add(e))
	}
	s.begin("a")
	s.now = s.now.Add(harness.StartGrace)
	s.expect(11, agent.Idle, "")
	s.expect(20, agent.Unknown, "sees no process")
	s.expect(30, agent.Unknown, harness.Contained)
}

func TestTheTrustDialogAndAPlanAreWaits(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.begin("a")
	s.screens[11] = capture(t, "trust.ansi")
	if got := s.row(11); got.State != agent.Waiting || got.Need != agent.NeedDialog {
		t.Errorf("at the trust dialog: %+v", got)
	}

	s = newScene(t)
	s.launch(11)
	s.begin("a")
	s.record("a", "user", "go")
	s.titles[11], s.screens[11] = "✋  Action Required (api)", capture(t, "plan.ansi")
	if got := s.row(11); got.State != agent.Waiting || got.Need != agent.NeedPlan {
		t.Errorf("at a plan: %+v", got)
	}
}

func TestTheVersionIsThatOfItsOwnPackage(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"name":"@google/gemini-cli","version":"0.72.0"}`: "0.72.0",
		`{"name":"a-wrapper","version":"1.0.0"}`:           "",
	} {
		s := newScene(t)
		s.write("bundle/gemini.js", "")
		s.write("package.json", manifest)
		if got := installedVersion(filepath.Join(s.dir, "bundle", "gemini.js")); got != want {
			t.Errorf("%s: got %q", manifest, got)
		}
	}
}

func TestOnlyThePairOfProcessesMakesARow(t *testing.T) {
	s := newScene(t)
	add := func(pid, parent int, env map[string]string, args ...string) {
		p := proc.Process{Ref: proc.Ref{PID: pid}, Parent: parent, Name: "gemini", TTY: "a", Started: s.now}
		s.started = append(s.started, s.table.Add(proctest.Entry{Process: p, Args: args, Env: env, Cwd: "/api"}))
	}
	working := map[string]string{relaunched: "true"}
	add(9, 1, nil, "/bin/sh", "/shims/gemini")
	add(10, 9, nil, "node", "/bin/gemini")
	add(11, 10, working, "node", "/bin/gemini")
	add(12, 11, working, "node", "/bin/gemini") // a tool, before its exec
	s.begin("a")
	s.screens[11] = capture(t, "idle.ansi")
	s.expect(11, agent.Idle, "")
	if len(s.report.Sightings) != 1 {
		t.Errorf("got %+v", s.report.Sightings)
	}
}
