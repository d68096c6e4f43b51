package codex

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func onEverySystem(t *testing.T, story func(s *scene)) {
	t.Run("with open files", func(t *testing.T) { story(newScene(t, true)) })
	t.Run("without", func(t *testing.T) { story(newScene(t, false)) })
}

func TestTheServerIsLeftAloneUntilATerminalUsesIt(t *testing.T) {
	onEverySystem(t, func(s *scene) {
		s.startServer()
		s.expect()
		s.start(1, "--no-daemon")
		s.load(1, 0, "own")
		s.expect("1 own idle")
		s.start(2)
		s.expect("1 own idle", "2  unknown/: Starting")
		s.news.Connections = nil
		s.load(serverPID, 2, "shared")
		s.expect("1 own idle", "2 shared idle")
		if s.dials != 0 {
			s.t.Fatal("it connected")
		}
		s.news.Connections = &harness.Connections{}
		s.expect("1 own idle", "2 shared idle")
		if s.dials != 1 {
			s.t.Fatalf("it connected %d times", s.dials)
		}
	})
}

func TestNothingIsWatchedWithoutCodex(t *testing.T) {
	s := newScene(t, true)
	s.start(1, "--no-daemon")
	s.load(1, 0, "own")
	s.expect("1 own idle")
	s.end(1)
	s.expect()
	if len(s.report.Paths)+len(s.report.Titles)+len(s.report.Processes) > 0 || !s.report.Again.IsZero() {
		t.Fatalf("got %+v", s.report)
	}
}

func TestTwoTerminalsThatStartTogether(t *testing.T) {
	begin := func(s *scene) {
		s.startServer()
		s.start(1)
		s.start(2)
		s.status(s.load(serverPID, 2, "second"), statusActive)
		s.load(serverPID, 1, "first")
	}
	s := newScene(t, true)
	begin(s)
	s.expect("1 first idle", "2 second working")

	s = newScene(t, false)
	begin(s)
	s.expect("1  unknown/: perch cannot tell", "2  unknown/: perch cannot tell")

	s = newScene(t, false)
	s.titles = map[int]string{1: "first | proj", 2: "⠙ second | proj"}
	begin(s)
	s.expect("1 first idle", "2 second working")
}

func TestATerminalThatMovesBetweenThreads(t *testing.T) {
	s := newScene(t, true)
	s.startServer()
	s.start(1)
	s.load(serverPID, 1, "old")
	s.start(2)
	left := s.load(serverPID, 2, "left")
	s.expect("1 old idle", "2 left idle")
	s.end(2)
	s.load(serverPID, 1, "new")
	s.expect("1 new idle")

	// That one keeps the port of the terminal that has gone.
	s.show(left)
	s.expect("1 left idle")
	s.titles[1] = "⠙ left | proj"
	s.status(left, statusActive)
	s.expect("1 left working")
	s.status(left, statusIdle)
	s.expect("1 left idle")
}

func TestAThreadOutlivesItsTerminal(t *testing.T) {
	onEverySystem(t, func(s *scene) {
		s.startServer()
		s.start(1)
		id := s.load(serverPID, 1, "task")
		s.record(id, turnBegins)
		s.record(id, escalates)
		s.status(id, statusApproval)
		s.expect("1 task waiting/approval: Shell: make")
		if command, brief := s.report.Sightings[0].Local.Call.Brief(); !brief || command != "make" {
			s.t.Fatalf("no command for the buttons: %+v", s.report.Sightings[0])
		}
		s.end(1)
		s.expect("9 task waiting/approval: Shell: make")
		row := s.report.Sightings[0].Agent
		if door := (jobs{}).Attach(row); row.Place.Kind != agent.PlaceBackground || strings.Join(door.Argv, " ") != "codex resume "+id {
			s.t.Fatalf("got %+v, with the door %+v", row, door)
		}

		s.record(id, turnEnds)
		s.status(id, statusIdle)
		s.expect("9 task done/: All done.")
		s.server.published.Store(nil)
		s.table.open[serverPID] = nil
		_ = os.Remove(filepath.Join(s.dir, locksFolder, id+lockSuffix))
		s.expect("0 task done/: All done.")
		s.pass(keepOutcomeFor)
		s.expect()
	})
}

func TestABackgroundThreadIsJudgedWithoutConnecting(t *testing.T) {
	s := newScene(t, true)
	s.startServer()
	id := s.load(serverPID, 1, "task")
	s.record(id, turnBegins)
	s.expect("9 task working")
	s.record(id, escalates)
	s.expect("9 task waiting/approval: Shell: make")
	s.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 50}, Parent: serverPID, Started: s.news.Now}})
	s.expect("9 task unknown/: Running or waiting")
	if s.dials != 0 {
		t.Fatal("it connected")
	}
	s.end(serverPID)
	s.expect()
}

func TestTheTitleTellsWhetherACallAsks(t *testing.T) {
	onEverySystem(t, func(s *scene) {
		s.start(1, "-c", "a=b")
		id := s.load(1, 0, "task")
		s.record(id, turnBegins)
		s.expect("1 task working")
		s.record(id, `"type":"function_call","name":"mcp__db__query","call_id":"c1"`)
		s.expect("1 task unknown/: Running or waiting")
		s.titles[1] = "[ . ] Action Required | task | proj"
		s.expect("1 task waiting/approval: mcp__db__query")
		s.titles[1] = "⠙ task | proj"
		s.expect("1 task working")
		s.record(id, turnEnds)
		s.expect("1 task done")
		s.typeInto(1)
		s.pass(time.Minute)
		s.expect("1 task done")
		if len(s.report.Titles)+len(s.report.Screens) > 0 || len(s.report.Silent) != 1 {
			s.t.Fatalf("a still terminal is polled, or not listened to: %+v", s.report)
		}
	})
}

func TestWhatPerchDoesNotKnowIsAProblem(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(s *scene, id string)
		row    string
	}{
		"a status":          {func(s *scene, id string) { s.status(id, "waitingOnOracle") }, "1 task unknown"},
		"a rollout's form":  {func(s *scene, id string) { s.write(rolloutOf(id), "<turn/>\n") }, "1 task unknown"},
		"work with no turn": {func(s *scene, id string) { s.record(id, escalates) }, "1 task unknown"},
		"a broken link":     {func(s *scene, _ string) { s.server.published.Store(&linkState{err: errors.New("refused")}) }, "1 task idle"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, true)
			s.startServer()
			s.start(1)
			id := s.load(serverPID, 1, "task")
			s.expect("1 task idle")
			c.happen(s, id)
			s.expect(c.row)
			if len(s.report.Problems) != 1 || s.dials != 1 {
				t.Fatalf("%d dials, and the problems %q", s.dials, s.report.Problems)
			}
		})
	}
}

func TestRealRollouts(t *testing.T) {
	for name, want := range map[string]string{
		"finished":       "1 DORUN make a file done/: All done.",
		"question-error": "1 DOASK colour failed/: mock failure",
		"waiting":        "1 DORUN make a file waiting/approval: Shell: touch made.txt && sleep 5",
	} {
		raw, err := os.ReadFile("testdata/rollout-" + name + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		first, rest, _ := strings.Cut(string(raw), "\n")
		// The first prompt of a long one is far from its end.
		for _, content := range []string{string(raw), string(raw) + strings.Repeat(rest, 2*harness.FirstWindow/len(rest)), "\n" + first + "\r\n" + rest} {
			s := newScene(t, true)
			s.start(1, "--no-daemon")
			s.write(rolloutOf(s.load(1, 0, "")), content)
			s.pass(time.Hour)
			s.expect(want)
		}
	}
}

func TestARolloutGivesAReceiptAndUsage(t *testing.T) {
	s, id := inTurn(t)
	s.record(id, personSays("Fix it"))
	s.write(rolloutOf(id), `{"type":"turn_context","payload":{"model":"gpt"}}`+"\n")
	s.record(id, `"type":"token_count","info":{"last_token_usage":{"total_tokens":900},"model_context_window":4000}`)
	s.record(id, `"type":"item_completed","item":{"type":"CommandExecution","status":"failed","exit_code":2}`)
	s.record(id, `"type":"item_completed","item":{"type":"FileChange","status":"declined","changes":{"/b":{"type":"add","content":"x\n"}}}`)
	s.record(id, `"type":"item_completed","item":{"type":"FileChange","status":"completed","changes":{"/a":{"type":"add","content":"x\ny\n"}}}`)
	s.record(id, `"type":"item_completed","item":{"type":"FileChange","status":"completed","changes":{"/a":{"type":"update","unified_diff":"@@ -1 +1 @@\n-x\n+z\n"}}}`)
	s.expect("1 task working")
	r := s.home.threads[id].log.Records
	if want := (agent.Receipt{Files: 1, Added: 2, FailedCommands: 1}); r.Receipt() != want {
		t.Errorf("the receipt is %+v", r.Receipt())
	}
	if r.Usage != (agent.Usage{Model: "gpt", ContextTokens: 900, ContextWindow: 4000}) {
		t.Errorf("the usage is %+v", r.Usage)
	}
	if why := s.report.Sightings[0].Why; !strings.HasPrefix(why, "its server says active; its records have a turn under way") {
		t.Errorf("the reason is %q", why)
	}
}

func TestAWrapperNeverHasARow(t *testing.T) {
	s := newScene(t, true)
	s.start(1, "--no-daemon")
	child := proc.Process{Ref: proc.Ref{PID: 2}, Parent: 1, Name: spec.Name, TTY: "/dev/pts/1", Started: s.news.Now}
	s.news.Started = append(s.news.Started, s.table.Add(proctest.Entry{Process: child, Args: []string{"/real/codex", "--no-daemon"}}))
	s.load(2, 0, "own")
	s.expect("2 own idle")
	s.end(2)
	s.expect()
}
