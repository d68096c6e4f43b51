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
	"perch/core/harness/harnesstest"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

// scene is a home folder with the session "one", which process 7 has on screen.
type scene struct {
	t       *testing.T
	home    string
	table   proctest.Table
	started time.Time
	events  []string
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, home: files.Resolve(t.TempDir()), started: time.Date(2026, 12, 25, 8, 51, 0, 0, time.UTC)}
	raw, err := os.ReadFile("testdata/events.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	s.events = slices.Collect(strings.Lines(string(raw)))
	s.log("Registering foreground session: one\nlater [INFO] [rust:lsp::session_service] Resolved LSP telemetry consent")
	return s
}

func (s *scene) write(name string, lines ...string) {
	path := filepath.Join(s.home, ".copilot", name)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) log(message string) {
	s.write("logs/process-9999999999999-7.log", "2026-12-25T08:51:18.780Z [INFO] "+message+"\n")
}

// upTo leaves the events as they were after the nth of that type, and returns a moment later.
func (s *scene) upTo(kind string, nth int) time.Time {
	for i, line := range s.events {
		if e, _ := parseEvent([]byte(line)); e.Type == kind {
			if nth--; nth == 0 {
				s.write("session-state/one/events.jsonl", s.events[:i+1]...)
				return e.At.Add(time.Second)
			}
		}
	}
	s.t.Fatal("too few of " + kind)
	return time.Time{}
}

func (s *scene) run(pid int, args ...string) proc.Process {
	return s.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: pid}, Name: "MainThread", TTY: "/dev/pts/1", Started: s.started}, Args: args, Cwd: "/api"})
}

func (s *scene) observe(now time.Time) (*harness.SpecObserver, harness.Report) {
	o, p := spec.Observer(&s.table, s.home), s.run(7, "/opt/copilot")
	o.Observe(harness.News{Now: now, Started: []proc.Process{p}})
	return o, o.Observe(harness.News{Now: now, Screens: map[proc.Ref]harness.Screen{p.Ref: {}}})
}

func (s *scene) expect(now time.Time, want string) harness.Report {
	s.t.Helper()
	_, r := s.observe(now)
	if a := r.Sightings[0]; strings.TrimSpace(fmt.Sprintf("%s %s %s", a.State, a.Need, a.Detail)) != want {
		s.t.Errorf("at %v: got %s %s %q, want %q", now, a.State, a.Need, a.Detail, want)
	}
	return r
}

func TestARealSessionStepByStep(t *testing.T) {
	s := newScene(t)
	s.expect(s.upTo("session.info", 1), "idle")
	s.expect(s.upTo("user.message", 1), "working")
	s.expect(s.upTo("permission.requested", 1), "waiting approval shell: touch made.txt && sleep 5")
	s.expect(s.upTo("permission.completed", 1), "working  bash: touch made.txt && sleep 5")
	s.expect(s.upTo("assistant.turn_end", 1), "working")
	s.expect(s.upTo("assistant.turn_end", 1).Add(time.Minute), "unknown  Its turn has stopped with no reply")
	s.expect(s.upTo("assistant.turn_end", 2), "done  All done.")
	s.expect(s.upTo("tool.execution_start", 2), "waiting question Which colour?")
	s.expect(s.upTo("abort", 1), "idle")
	s.expect(s.upTo("session.error", 1), "failed  400 mock failure")
}

func TestARequestOlderThanTheProcessIsNoWait(t *testing.T) {
	s := newScene(t)
	s.started = s.upTo("permission.requested", 1)
	s.expect(s.started.Add(time.Second), "idle")
}

func TestAWithdrawnTurnDoesNotBringBackTheOneBefore(t *testing.T) {
	s := newScene(t)
	s.write("open-sessions-state.json", `{"one":{"refreshedAt":"2026-12-25T08:53:00Z","working":true}}`)
	s.expect(s.upTo("assistant.turn_end", 2).Add(time.Minute), "idle")
}

func TestASubagentsReplyEndsNoTurn(t *testing.T) {
	s := newScene(t)
	for i := 13; i < 16; i++ {
		s.events[i] = strings.Replace(s.events[i], "{", `{"agentId":"sub",`, 1)
	}
	s.expect(s.upTo("assistant.turn_end", 2), "working")
}

func TestUnknownRecordsAreAProblem(t *testing.T) {
	for _, line := range []string{`{"kind":"start"}`, `{"type":"session.start","timestamp":"2026-12-25T08:52:00Z","data":{"version":2}}`} {
		s := newScene(t)
		s.write("session-state/one/events.jsonl", line+"\n")
		if r := s.expect(s.started, "unknown  This version of Copilot CLI keeps records that perch does not know"); len(r.Problems) != 1 {
			t.Errorf("problems: %q", r.Problems)
		}
	}
}

func TestOnlyAnExitWithNoGoodbyeHasVanished(t *testing.T) {
	for last, want := range map[string]harness.Ending{"Registering": harness.Vanished, "Unregistering": ""} {
		s := newScene(t)
		o, _ := s.observe(s.started)
		s.log("Registering foreground session: one\nlater [INFO] " + last + " foreground session: one")
		ref := proc.Ref{PID: 7, Start: 7}
		if r := o.Observe(harness.News{Exited: []proc.Ref{ref}}); r.Endings[harness.ProcessID(ref)] != want || len(r.Sightings)+len(r.Paths) > 0 {
			t.Errorf("after %s: %+v", last, r)
		}
	}
}

func TestWrappersServersAndSubcommandsHaveNoRow(t *testing.T) {
	s := newScene(t)
	r := spec.Observer(&s.table, s.home).Observe(harness.News{Now: s.started, Started: []proc.Process{
		s.run(2, "node", "/usr/bin/copilot"), s.run(3, "copilot", "--acp"), s.run(4, "copilot", "svc", "deploy"), s.run(7, "copilot", "--prompt=hi"),
	}})
	if len(r.Sightings) != 1 || r.Sightings[0].PID != 7 || r.Sightings[0].Place.Kind != agent.PlaceHeadless {
		t.Errorf("got %+v", r.Sightings)
	}
}

func TestNamesAsTheProgramWritesThem(t *testing.T) {
	for written, want := range map[string]string{"a b": "a b", `'it''s: x'`: "it's: x", `"a\tb"`: "a b", "|-\n  one\n\n  cwd: two": "one cwd: two"} {
		s := newScene(t)
		s.write("session-state/one/workspace.yaml", "cwd: /web\nname: "+written+"\nuser_named: true\n")
		if _, r := s.observe(s.started); r.Sightings[0].Name != want || r.Sightings[0].Cwd != "/web" {
			t.Errorf("%q gave %+v", written, r.Sightings[0])
		}
	}
}

func TestTheVersionIsTheOneInTheLog(t *testing.T) {
	s := newScene(t)
	s.log("Starting Copilot CLI: 1.0.102\nlater [INFO] Registering foreground session: one")
	if _, r := s.observe(s.started); r.Sightings[0].Local.Version != "1.0.102" {
		t.Errorf("got %+v", r.Sightings[0].Local)
	}
}

func TestASilentDialogIsNotLookedAtAgain(t *testing.T) {
	dialog, err := os.ReadFile("testdata/trust.ansi")
	if err != nil {
		t.Fatal(err)
	}
	began := time.Date(2026, 12, 25, 8, 51, 0, 0, time.UTC)
	tty, write := harnesstest.Terminal(t, began)
	pr := &harness.Process{Process: proc.Process{TTY: tty, Started: began}}
	spec.Startup(&harness.Pass{News: harness.News{Now: began.Add(time.Minute)}}, pr)
	looks := func(after time.Duration, screens map[proc.Ref]harness.Screen) bool {
		p := &harness.Pass{News: harness.News{Now: began.Add(after), Screens: screens}}
		pr.Hear(p)
		if v, _ := spec.Startup(p, pr); v.Need != agent.NeedDialog {
			t.Fatalf("got %+v", v)
		}
		return len(p.Report.Screens) > 0
	}
	if looks(time.Minute, map[proc.Ref]harness.Screen{pr.Ref: {Readable: true, Text: string(dialog)}}) || looks(2*time.Minute, nil) {
		t.Error("it looked at a silent terminal")
	}
	write(began.Add(2 * time.Minute))
	if !looks(2*time.Minute, nil) {
		t.Error("it did not look after a write")
	}
}
