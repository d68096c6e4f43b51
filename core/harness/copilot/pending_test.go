package copilot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/term/grid"
)

func (s *scene) replay(name string) {
	raw, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		s.t.Fatal(err)
	}
	s.events = slices.Collect(strings.Lines(string(raw)))
}

// rests returns the verdict after each reply that ends a turn, a moment later.
func (s *scene) rests() (verdicts []string) {
	h := newHistory("")
	for _, line := range s.events {
		h.Take([]byte(line))
		e, _ := parseEvent([]byte(line))
		if e.Type != "assistant.turn_end" || e.Subagent != "" || h.Stage != harness.TurnEnded {
			continue
		}
		v := h.Judge(&harness.Pass{News: harness.News{Now: e.At}})
		if v.State == agent.Done {
			v.Detail = v.Worked.Round(time.Second).String()
		}
		verdicts = append(verdicts, fmt.Sprint(v.State, " ", v.Detail))
	}
	return verdicts
}

func TestOnlyWorkWithAnEndIsPending(t *testing.T) {
	for name, want := range map[string][]string{
		"background.jsonl": {
			"working In the background: sleep 4", "done 5s", "done 5s", "done 1s",
			"working In the background: sleep 3", "done 11s", "done 12s", "done 0s", "working Subagent: Look around",
		},
		"autopilot.jsonl": {"done 2s", "done 1s", "waiting shell: sleep 5", "done 9s", "working Autopilot", "working Autopilot", "working Autopilot"},
	} {
		s := newScene(t)
		s.replay(name)
		if got := s.rests(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAServerIsNoTask(t *testing.T) {
	for command, want := range map[string]bool{
		"npm run dev": true, "python3 -m http.server 8000": true, "tsc --watch": true, "tail -f log": true,
		"go test ./server/... 2>/dev/null": false, "npm run build": false, "vite build": false, "gh run watch 7": false,
	} {
		if isEndless(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestATimerIsPendingUntilItIsDue(t *testing.T) {
	s := newScene(t)
	s.replay("background.jsonl")
	now := s.upTo("session.schedule_created", 2)
	row := s.expect(now, "working  Scheduled: do:say timer").Sightings[0]
	if left := row.Pending.Until.Sub(now); row.Pending.On != agent.OnTask || left < 7*time.Second || left > 8*time.Second {
		t.Errorf("got %+v", row.Pending)
	}
}

func TestAutopilotIsDoneOnceTheProgramRests(t *testing.T) {
	s := newScene(t)
	s.replay("autopilot.jsonl")
	now := s.upTo("session.warning", 1)
	s.expect(now, "working  Autopilot")
	s.write("open-sessions-state.json", fmt.Sprintf(`{"one":{"refreshedAt":%q,"working":false}}`, now.Add(-restGrace).Format(time.RFC3339Nano)))
	if row := s.expect(now, "done  Hello from the model.").Sightings[0]; row.Local.Worked < 1500*time.Millisecond {
		t.Errorf("it worked for %v", row.Local.Worked)
	}
}

func TestReadHasWhatThePersonDecided(t *testing.T) {
	turns, err := harness.LogReader(spec.Decode).Turns(t.Context(), agent.Agent{Local: agent.Local{Transcript: "testdata/autopilot.jsonl"}}, 99)
	var said []string
	for _, turn := range harness.Without(turns, func(turn agent.Turn) bool { return turn.Role != agent.User || strings.HasPrefix(turn.Text, "do:") }) {
		said = append(said, turn.Text)
	}
	if want := []string{"Refused: shell: touch a\n\nnot that one", "Which colour should the button be? Green"}; err != nil || !slices.Equal(said, want) {
		t.Errorf("got %q, %v", said, err)
	}
}

func TestEachTerminalHasItsOwnTurnsOfASession(t *testing.T) {
	for loaded, want := range map[string]string{
		"04:14:18.481": "done  from A", "04:14:32.727": "done  again B",
		"04:14:25.000": "unknown  It may be at a start-up dialog, and perch cannot read its screen",
	} {
		s := newScene(t)
		s.replay("two-terminals.jsonl")
		s.write("session-state/one/inuse.8.lock")
		s.log("Registering foreground session: one\nlater [INFO] Installed 0 native extension(s)\n2026-12-30T" + loaded + "Z [INFO] Workspace initialized: one")
		s.expect(s.upTo("session.compaction_complete", 1), want)
	}
}

func TestWithNoScreenItIsUnknownUntilItsFolderIsTrusted(t *testing.T) {
	s := newScene(t)
	s.log("Registering foreground session: one")
	s.expect(s.started.Add(time.Minute), "unknown  It may be at a start-up dialog, and perch cannot read its screen")
}

func TestAHooksOwnAnswerIsNoWait(t *testing.T) {
	if v := asking(record("permission.requested", `"requestId":"a","resolvedByHook":true`)); v.State == agent.Waiting {
		t.Errorf("got %+v", v)
	}
}

func TestInAnEditorOnlyARequestThatLastsIsAWait(t *testing.T) {
	for after, want := range map[time.Duration]agent.State{0: agent.Working, harness.AppGrace: agent.Waiting} {
		s := newScene(t)
		news := harness.News{Now: s.upTo("permission.requested", 1).Add(after), Started: []proc.Process{s.run(7, "copilot", "--acp")}}
		if row := spec.Observer(&s.table, s.home).Observe(news).Sightings[0]; row.State != want || row.Place.Kind != agent.PlaceApp {
			t.Errorf("after %v: got %+v", after, row)
		}
	}
}

func TestASessionInUseIsADialog(t *testing.T) {
	screen, err := os.ReadFile("testdata/inuse.ansi")
	if view := (driver{}).View(harness.Display{Grid: grid.FromCapture(string(screen))}); err != nil || view.Shows != harness.ShowsDialog {
		t.Errorf("got %+v, %v", view, err)
	}
}

func TestReadHasWhyAPlanWasRefused(t *testing.T) {
	h := newHistory("")
	h.KeepTurns()
	h.Take([]byte(begins("p", "exit_plan_mode", `"summary":"Split it"`)))
	h.Take([]byte(record("human_response.recorded", `"requestId":"r","toolCallId":"p","response":{"approved":false,"feedback":"smaller"}`)))
	if last := h.LastTurns(1)[0]; last.Text != "Refused: the plan\n\nsmaller" {
		t.Errorf("got %+v", last)
	}
}

func TestWhatNeverEndsHidesNoFinishForLong(t *testing.T) {
	server := []string{
		begins("c", "bash", `"command":"flask run"`),
		record("tool.execution_complete", `"toolCallId":"c","result":{"content":"<command started in background with shellId: 1>"}`),
	}
	timer := []string{record("session.schedule_created", `"id":1,"intervalMs":28800000,"prompt":"later"`)}
	message := record("user.message", `"content":"go"`)
	reply := []string{record("assistant.message", `"content":"Done."`), record("assistant.turn_end", "")}
	stateAfter := func(d time.Duration, lines ...[]string) agent.State {
		h := newHistory("")
		for _, line := range slices.Concat(lines...) {
			h.Take([]byte(line))
		}
		return h.Judge(&harness.Pass{News: harness.News{Now: h.Folded().Touched.Add(d)}}).State
	}
	for _, endless := range [][]string{server, timer} {
		turn := slices.Concat([]string{message}, endless, reply)
		if soon, late := stateAfter(time.Minute, turn), stateAfter(9*time.Hour, turn); soon != agent.Working || late != agent.Done {
			t.Errorf("%s: got %s, then %s", endless[0], soon, late)
		}
	}
	if got := stateAfter(time.Minute, timer, []string{message}, reply); got != agent.Done {
		t.Errorf("after a message, a far timer leaves it %s", got)
	}
}

func TestAServerHoldsTheQueueUpInLaterTurnsUntilTheSessionRests(t *testing.T) {
	s := newScene(t)
	s.replay("background.jsonl")
	s.events[6] = strings.Replace(s.events[6], "sleep 4", "npm run dev", 1)
	now := s.upTo("tool.execution_complete", 1)
	for refreshed, want := range map[time.Duration]bool{-time.Minute: true, time.Minute: false} {
		s.write("open-sessions-state.json", fmt.Sprintf(`{"one":{"refreshedAt":%q,"working":true}}`, now.Add(refreshed).Format(time.RFC3339Nano)))
		h := newHistory(filepath.Join(s.home, ".copilot/session-state/one/events.jsonl"))
		for _, line := range s.events[:8] {
			h.Take([]byte(line))
		}
		if v := h.Judge(&harness.Pass{News: harness.News{Now: now}}); v.QueueStands != want {
			t.Errorf("refreshed after %s: got %+v", refreshed, v)
		}
	}
}
