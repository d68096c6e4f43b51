package opencode

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

const capturedSession = "ses_d53993195ffe7uUUeRQiH1CKXH"

// scene replays a real session's log and rows, with the database held open as OpenCode holds it.
type scene struct {
	t         *testing.T
	user, dir string
	db        *sql.DB
	table     proctest.Table
	processes []proc.Process
}

func clock(hms string) time.Time {
	at, _ := time.Parse(time.RFC3339, "2026-12-25T"+hms+"Z")
	return at
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, user: files.Resolve(t.TempDir())}
	s.dir = filepath.Join(s.user, ".local", "share", spec.Name)
	s.check(os.MkdirAll(filepath.Join(s.dir, "log"), 0o700))
	var err error
	s.db, err = sql.Open("sqlite", filepath.Join(s.dir, "opencode.db"))
	s.check(err)
	t.Cleanup(func() { s.db.Close() })
	s.db.SetMaxOpenConns(1)
	s.exec("PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL;" + s.file("schema.sql"))
	s.exec(`INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated) VALUES (?, '', '', '', 'Mock title', '1.18.33', 0, 0)`, capturedSession)
	s.run(7, "08:51:20")
	return s
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) exec(query string, args ...any) {
	s.t.Helper()
	_, err := s.db.Exec(query, args...)
	s.check(err)
}

func (s *scene) file(name string) string {
	raw, err := os.ReadFile("testdata/" + name)
	s.check(err)
	return string(raw)
}

func (s *scene) run(pid int, started string) {
	p := proc.Process{Ref: proc.Ref{PID: pid}, Name: spec.Name, TTY: "/dev/pts/1", Started: clock(started)}
	s.processes = append(s.processes, s.table.Add(proctest.Entry{Process: p, Args: []string{spec.Name}, Cwd: "/home/user/proj"}))
}

// rewind leaves the log and the rows as they were then.
func (s *scene) rewind(now time.Time, moreLog string) {
	var log string
	for line := range strings.Lines(s.file("opencode.log")) {
		if at, _ := time.Parse(time.RFC3339, parseLine([]byte(line)).get("timestamp")); at.Before(now) {
			log += line
		}
	}
	s.check(os.WriteFile(filepath.Join(s.dir, "log", "opencode.log"), []byte(log+moreLog), 0o600))
	s.exec("DELETE FROM message; DELETE FROM part")
	for line := range strings.Lines(s.file("db-rows.jsonl")) {
		var row struct {
			T, ID   string
			Message string `json:"message_id"`
			Created int64  `json:"time_created"`
			Data    json.RawMessage
		}
		if s.check(json.Unmarshal([]byte(line), &row)); row.Created > now.UnixMilli() {
			continue
		}
		if row.T == "message" {
			s.exec(`INSERT INTO message VALUES (?, ?, ?, 0, ?)`, row.ID, capturedSession, row.Created, string(row.Data))
		} else {
			s.exec(`INSERT INTO part VALUES (?, ?, '', 0, 0, ?)`, row.ID, row.Message, string(row.Data))
		}
	}
	s.exec(`UPDATE message SET data = json_remove(data, '$.time.completed', '$.finish', '$.error') WHERE data ->> '$.time.completed' > ?`, now.UnixMilli())
	s.exec(`UPDATE part SET data = json_set(json_remove(data, '$.state.metadata', '$.state.error'), '$.state.status', 'running') WHERE data ->> '$.state.time.end' > ?`, now.UnixMilli())
}

func (s *scene) expect(now time.Time, want string) harness.Report {
	s.t.Helper()
	r := spec.Observer(&s.table, s.user).Observe(harness.News{Now: now, Started: s.processes})
	var got []string
	for _, a := range r.Sightings {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %.30s", a.State, a.Need, a.Detail)))
	}
	if strings.Join(got, "; ") != want {
		s.t.Errorf("at %v: got %q, want %q; problems %q", now, got, want, r.Problems)
	}
	return r
}

func (s *scene) replay(hms, want string) {
	s.t.Helper()
	s.rewind(clock(hms), "")
	s.expect(clock(hms), want)
}

func TestARealSessionStepByStep(t *testing.T) {
	s := newScene(t)
	s.replay("08:51:25", "unknown  Starting")
	s.replay("08:52:00", "idle")
	s.replay("08:52:30", "working")
	s.replay("08:52:40", "waiting approval bash: touch made.txt && sleep")
	s.exec(`UPDATE part SET data = json_set(data, '$.state.metadata', json('{"output":""}')) WHERE data ->> '$.type' = 'tool'`)
	s.expect(clock("08:52:44"), "working  bash: touch made.txt && sleep")
	s.replay("08:52:48.310", "working")
	s.replay("08:53:00", "done  All done.")
	s.replay("08:54:10", "waiting question Which colour?")
	s.replay("08:54:32", "idle")
	s.replay("08:54:36", "working")
	s.replay("08:54:40", "idle")
	s.replay("08:54:50", "failed  mock failure")
}

func TestRunsInOneFolderArePairedOnlyByElimination(t *testing.T) {
	const second = `timestamp=2026-12-25T08:52:39.000Z level=INFO run=00000002 message="creating instance" directory=/home/user/proj` + "\n"
	const ambiguous = "unknown  Another OpenCode started in th"
	for started, want := range map[string]string{
		"08:52:35": "waiting approval bash: touch made.txt && sleep; idle",
		"08:51:21": ambiguous + "; " + ambiguous,
	} {
		s := newScene(t)
		s.run(8, started)
		s.rewind(clock("08:52:40"), second)
		s.expect(clock("08:52:40"), want)
	}
}

func TestUnknownRecordsAreAProblem(t *testing.T) {
	for change, want := range map[string]string{
		"ALTER TABLE part RENAME TO piece":        "unknown  Its database cannot be read",
		`UPDATE message SET data = '{"kind": 1}'`: "unknown  Its database cannot be read",
		"UPDATE session SET version = '2.0.0'":    "unknown  This version of OpenCode keeps",
	} {
		s := newScene(t)
		s.rewind(clock("08:53:00"), "")
		s.exec(change)
		if r := s.expect(clock("08:53:00"), want); len(r.Problems) != 1 {
			t.Errorf("after %s: problems %q", change, r.Problems)
		}
	}
}

func TestReadingChangesNothingAndHoldsUpNoWriter(t *testing.T) {
	s := newScene(t)
	s.rewind(clock("08:53:00"), "")
	path := filepath.Join(s.dir, "opencode.db")
	s.check(read(t.Context(), path, func(db store) error {
		if _, err := db.tx.Exec("DELETE FROM part"); err == nil {
			t.Error("it could write")
		}
		_, err := db.header(capturedSession)
		s.exec("UPDATE session SET title = 'Written meanwhile'")
		return err
	}))
	before, err := os.ReadFile(journalOf(path))
	s.check(err)
	s.exec("BEGIN IMMEDIATE")
	s.expect(clock("08:53:00"), "done  All done.")
	s.exec("ROLLBACK")
	if after, _ := os.ReadFile(journalOf(path)); !bytes.Equal(before, after) {
		t.Error("the journal changed")
	}
	s.check(s.db.Close())
	err = read(t.Context(), path, func(db store) error { _, err := db.header(capturedSession); return err })
	if left, _ := filepath.Glob(path + "-*"); err == nil || len(left) > 0 {
		t.Errorf("with OpenCode gone: error %v, files %q", err, left)
	}
}

func TestALogInOtherWordsIsNotIdleness(t *testing.T) {
	h := newHome(openCode, t.TempDir())
	h.log.take([]byte(`timestamp=2026-12-25T08:52:39.000Z level=INFO run=00000002 message="turn begun"`))
	pr := &process{run: h.log.run("00000002")}
	pr.Started = clock("08:52:30")
	p := &harness.Pass{News: harness.News{Now: clock("09:00:00")}}
	if row := pr.sight(p, h); row.State != agent.Unknown || len(p.Problems) != 1 {
		t.Errorf("got %s, problems %q", row.State, p.Problems)
	}
}

func TestReadingWithNoOpenCodeSaysWhatToDo(t *testing.T) {
	ended := agent.Agent{SessionID: capturedSession, Local: agent.Local{Transcript: newHome(openCode, t.TempDir()).usualDatabase()}}
	if _, err := (reader{openCode}).Turns(t.Context(), ended, 1); err == nil || !strings.Contains(err.Error(), "only while OpenCode runs") {
		t.Errorf("got %v", err)
	}
}

func TestAClientOfAServerIsUnknown(t *testing.T) {
	s := newScene(t)
	s.table.Add(proctest.Entry{Process: s.processes[0], Args: []string{spec.Name, "attach", "http://localhost:4096"}, Cwd: "/home/user/proj"})
	s.replay("08:53:00", "unknown  It is attached to a server, an")
}

// ask adds a call to the step that waits at 08:52:40, and returns the line that logs its request.
func (s *scene) ask(id, tool, input, permission, pattern string) string {
	s.exec(`INSERT INTO part SELECT ?1, message_id, '', 0, 0, json_set(data, '$.callID', ?1, '$.tool', ?2, '$.state.input', json(?3))
		FROM part WHERE data ->> '$.type' = 'tool' LIMIT 1`, id, tool, input)
	for line := range strings.Lines(s.file("opencode.log")) {
		if start, _, found := strings.Cut(line, "message=asking"); found {
			return fmt.Sprintf("%smessage=asking id=%s permission=%s patterns=%q\n", start, id, permission, `["`+pattern+`"]`)
		}
	}
	return ""
}

// waitingOn leaves the captured step with only those calls, each given as its tool, input, permission and pattern.
func waitingOn(t *testing.T, calls ...[4]string) (s *scene, sight func() harness.Sighting) {
	s, now := newScene(t), clock("08:52:40")
	s.rewind(now, "")
	var log string
	for line := range strings.Lines(s.file("opencode.log")) {
		if strings.Contains(line, "message=asking") {
			break
		}
		log += line
	}
	for i, c := range calls {
		log += s.ask(fmt.Sprint("prt_z", i), c[0], c[1], c[2], c[3])
	}
	s.exec(`DELETE FROM part WHERE data ->> '$.type' = 'tool' AND id NOT LIKE 'prt_z%'`)
	s.check(os.WriteFile(filepath.Join(s.dir, "log", "opencode.log"), []byte(log), 0o600))
	return s, func() harness.Sighting {
		return spec.Observer(&s.table, s.user).Observe(harness.News{Now: now, Started: s.processes}).Sightings[0]
	}
}

// begin records that a call has been let run.
func (s *scene) begin(id string) {
	s.exec(`UPDATE part SET data = json_set(data, '$.state.metadata', json('{}')) WHERE id = ?`, id)
}

func bash(command string) [4]string {
	return [4]string{"bash", fmt.Sprintf(`{"command":%q}`, command), "bash", command}
}

func TestOfSeveralCallsTheRecordsNameNone(t *testing.T) {
	s, sight := waitingOn(t, bash("touch a"), bash("rm b"))
	both := sight()
	if both.State != agent.Waiting || both.Detail != "" || both.Local.Call != (agent.Call{}) || !both.Local.Queued || len(both.ByScreen.Open) != 2 {
		t.Errorf("with two open: %+v", both)
	}
	s.begin("prt_z0")
	if last := sight(); last.Detail != "bash: rm b" || last.Local.Queued || last.ByScreen == nil || last.WaitID != both.WaitID {
		t.Errorf("with one left: %+v", last)
	}
}

func TestIdenticalCommandsAreSeparateWaits(t *testing.T) {
	s, sight := waitingOn(t, bash("touch a"), bash("touch a"))
	first := sight()
	if _, alone := waitingOn(t, bash("touch a")); alone().WaitID != first.WaitID {
		t.Error("the first wait changes when its twin arrives")
	}
	s.begin("prt_z0")
	if second := sight(); first.Detail != "bash: touch a" || second.State != agent.Waiting || second.WaitID == first.WaitID {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestARepeatedCallWaitsWhileItRuns(t *testing.T) {
	s, _ := waitingOn(t, [4]string{"bash", `{"command":"make"}`, repeatedCall, "bash"})
	s.begin("prt_z0")
	if row := s.sightWith(clock("08:52:44"), shown(t, "repeated")); row.State != agent.Waiting || row.Detail != "Repeated call · bash: make" || row.Local.Call.Command {
		t.Errorf("got %+v", row)
	}
}

func TestTheRecordsGiveAWholeEdit(t *testing.T) {
	_, sight := waitingOn(t, [4]string{"edit", `{"filePath":"/a.go","oldString":"one\ntwo","newString":"three","replaceAll":true}`, "edit", "a.go"})
	if call := sight().Local.Call; call.Text != "Everywhere in /a.go:\n- one\n- two\n+ three" || call.Command {
		t.Errorf("got %+v", call)
	}
}

func TestTheLogGivesTheVersion(t *testing.T) {
	_, sight := waitingOn(t, bash("make"))
	if version := sight().Local.Version; version != "1.18.33" {
		t.Errorf("got %q", version)
	}
}

func TestTheScreenIsReadWhileTheLogIsLate(t *testing.T) {
	s, _ := waitingOn(t, [4]string{"bash", `{"command":"touch made.txt"}`, "webfetch", "another call's"})
	observer, now := spec.Observer(&s.table, s.user), clock("08:52:44")
	if r := observer.Observe(harness.News{Now: now, Started: s.processes}); len(r.Screens) != 1 {
		t.Fatalf("it asked for no screen: %+v", r)
	}
	screens := map[proc.Ref]harness.Screen{s.processes[0].Ref: {Styled: capture(t, "approval81"), Readable: true}}
	r := observer.Observe(harness.News{Now: now, Screens: screens})
	for r.Unsettled && r.Again.Before(now.Add(time.Second)) {
		r = observer.Observe(harness.News{Now: r.Again})
	}
	if row := r.Sightings[0]; row.State != agent.Waiting {
		t.Errorf("got %+v", row)
	}
}

func TestWhatArgumentsMakeOfAProcess(t *testing.T) {
	for line, want := range map[string]string{
		"": "", "./serve": "", "--prompt run": "", "-s one": "one", "--session=one --fork": "",
		"--log-level INFO run serve": "headless", "run --attach url": "no row",
		"web --port 1": "no row", "-v": "no row", "attach url": "client",
	} {
		args := spec.Args.Parse(strings.Fields(line))
		got := resumed(args)
		switch {
		case args.Has(spec.Args.NoSession):
			got = "no row"
		case args.Has(spec.Args.Headless):
			got = "headless"
		case isClient(args):
			got = "client"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestAnApprovalThatLeavesNoRecordIsSeenOnTheScreen(t *testing.T) {
	s, _ := waitingOn(t, [4]string{"webfetch", `{"url":"http://a"}`, "webfetch", "http://a"})
	for screen, want := range map[string]agent.State{"fetch": agent.Waiting, "working": agent.Working} {
		observer, now := spec.Observer(&s.table, s.user), clock("08:52:44")
		if r := observer.Observe(harness.News{Now: now, Started: s.processes}); len(r.Screens) != 1 || !r.Unsettled {
			t.Fatalf("it asked for no screen: %+v", r)
		}
		screens := map[proc.Ref]harness.Screen{s.processes[0].Ref: {Styled: capture(t, screen), Readable: true}}
		if row := observer.Observe(harness.News{Now: now, Screens: screens}).Sightings[0]; row.State != want {
			t.Errorf("%s: got %+v", screen, row)
		}
	}
}

func TestATurnThatIsLoggedBeforeItIsReadStillEnds(t *testing.T) {
	pr := &process{run: &run{}}
	h := &home{}
	p := &harness.Pass{News: harness.News{Now: clock("09:00:10")}}
	s := &session{}
	s.looped = clock("09:00:03")
	endsIn := func(prompted, errorName string) agent.State {
		s.prompted = clock(prompted)
		s.step.Time.Created = harness.Millis(s.prompted.UnixMilli())
		s.step.Time.Completed = s.step.Time.Created + 500
		s.step.Error.Name = errorName
		return pr.judgeOwn(p, h, s).State
	}
	if before, after := endsIn("09:00:01", "MessageAbortedError"), endsIn("09:00:02.9", "APIError"); before != agent.Idle || after != agent.Failed {
		t.Errorf("got %s, then %s", before, after)
	}
}
