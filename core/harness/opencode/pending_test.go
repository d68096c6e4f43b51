package opencode

import (
	"fmt"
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

func shown(t *testing.T, name string) harness.Screen {
	return harness.Screen{Styled: capture(t, name), Readable: true}
}

// sightWith gives the first row, once its screen has been asked for and has come.
func (s *scene) sightWith(now time.Time, screen harness.Screen) harness.Sighting {
	observer := spec.Observer(&s.table, s.user)
	observer.Observe(harness.News{Now: now, Started: s.processes})
	return observer.Observe(harness.News{Now: now, Screens: map[proc.Ref]harness.Screen{s.processes[0].Ref: screen}}).Sightings[0]
}

func (s *scene) sight(hms string) harness.Sighting {
	return s.sightWith(clock(hms), harness.Screen{})
}

func (s *scene) log(hms, run, rest string) {
	file, err := os.OpenFile(filepath.Join(s.dir, "log", "opencode.log"), os.O_APPEND|os.O_WRONLY, 0)
	s.check(err)
	defer file.Close()
	_, err = fmt.Fprintf(file, "timestamp=2026-12-25T%sZ level=INFO run=%s %s\n", hms, run, rest)
	s.check(err)
}

const capturedRun = "695339d2"

// turn adds a message with that part, and a reply with those, which ends a second later.
func (s *scene) turn(session, run, hms, prompt string, reply ...string) {
	at, id := clock(hms).UnixMilli(), "msg_z"+hms
	s.exec(`INSERT INTO message VALUES (?, ?, ?, 0, ?)`, id, session, at, fmt.Sprintf(`{"role":"user","time":{"created":%d}}`, at))
	s.exec(`INSERT INTO part VALUES (?, ?, ?, ?, 0, ?)`, "prt_"+id, id, session, at, prompt)
	step := fmt.Sprintf(`{"role":"assistant","parentID":%q,"finish":"stop","time":{"created":%d,"completed":%d}}`, id, at+1, at+1000)
	s.exec(`INSERT INTO message VALUES (?, ?, ?, 0, ?)`, id+"r", session, at+1, step)
	for i, data := range reply {
		s.exec(`INSERT INTO part VALUES (?, ?, ?, ?, 0, ?)`, fmt.Sprint("prt_", id, "r", i), id+"r", session, at+1, data)
	}
	s.log(hms, run, "message=loop session.id="+session)
	s.log(clock(hms).Add(time.Second).Format(time.TimeOnly), run, `message="exiting loop" session.id=`+session)
}

func text(words string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, words) }

func TestAFailedRequestThatIsMadeAgainIsPending(t *testing.T) {
	for reason, want := range map[string]agent.PendingOn{"Too many requests": agent.OnRetry, "Weekly usage limit reached": agent.OnLimit} {
		s := newScene(t)
		s.rewind(clock("08:54:36"), "")
		s.exec(`UPDATE part SET time_created = 0`)
		for _, small := range []string{"true", "false", "false"} {
			s.log("08:54:35", capturedRun, fmt.Sprintf(`message="stream error" session.id=%s small=%s error.error="AI_APICallError: %s"`, capturedSession, small, reason))
		}
		if row := s.sight("09:30:00"); row.State != agent.Working || row.Pending.On != want || row.Detail != "Retrying, attempt 2 · "+reason {
			t.Errorf("got %+v", row)
		}
		s.exec(`INSERT INTO part SELECT 'prt_z', max(id), '', ?, 0, '{"type":"step-start"}' FROM message`, clock("08:54:40").UnixMilli())
		if row := s.sight("09:30:00"); row.State != agent.Working || row.Pending.On != "" {
			t.Errorf("once the model answers: %+v", row)
		}
	}
}

func TestWorkCountsFromThePersonsMessageToTheLastResult(t *testing.T) {
	s := newScene(t)
	s.rewind(clock("08:53:00"), "")
	s.exec(`INSERT INTO session (id, parent_id, project_id, slug, directory, title, version, time_created, time_updated) VALUES ('child', 'p', '', '', '', '', '', 0, 0)`)
	task := `{"type":"tool","tool":"task","state":{"input":{"description":"Survey"},"metadata":{"background":true,"sessionId":"child"},"time":{"start":%d}}}`
	s.turn(capturedSession, capturedRun, "09:00:00", text("Look"), fmt.Sprintf(task, clock("09:00:00").UnixMilli()))
	pending := func(hms, stage string) {
		t.Helper()
		if row := s.sight(hms); row.State != agent.Working || row.Pending.On != agent.OnTask || row.Detail != "Subagent: Survey" {
			t.Errorf("%s: %+v", stage, row)
		}
	}
	pending("09:00:02", "before the subagent is logged")
	s.turn("child", capturedRun, "09:05:00", text("Survey"), text("Found"))
	pending("09:05:02", "before its result is handed over")
	s.expect(clock("09:06:00"), "done")

	result := `{"type":"text","synthetic":true,"text":"<task id=\"child\" state=\"completed\">"}`
	s.turn(capturedSession, capturedRun, "09:05:03", result, text("All found"))
	if row := s.sight("09:05:05"); row.State != agent.Done || row.Local.Worked != 5*time.Minute+4*time.Second {
		t.Errorf("at the end: %+v", row)
	}
}

func TestATimerIsPendingUnlessItRepeatsOrIsCancelled(t *testing.T) {
	due := clock("10:00:00")
	timer := func(tool, input string) string {
		return fmt.Sprintf(`{"type":"tool","tool":%q,"state":{"input":%s,"metadata":{"id":"w","dueAt":%d}}}`, tool, input, due.UnixMilli())
	}
	const cancel = `{"type":"tool","tool":"cancel_wakeup","state":{"metadata":{"id":"w"}}}`
	for _, c := range []struct {
		calls []string
		want  agent.Pending
	}{
		{[]string{timer("schedule_wakeup", `{}`)}, agent.Pending{On: agent.OnTask, Until: due}},
		{[]string{timer("schedule_wakeup", `{}`), cancel}, agent.Pending{}},
		{[]string{timer("cron_create", `{"cron":"* * * * *"}`)}, agent.Pending{}},
	} {
		s := newScene(t)
		s.rewind(clock("08:53:00"), "")
		s.turn(capturedSession, capturedRun, "09:00:00", text("Later"), c.calls...)
		if row := s.sight("09:30:00"); row.Pending != c.want {
			t.Errorf("%s: got %+v", c.calls, row)
		}
		s.expect(clock("10:01:00"), "done")
	}
}

func TestAnotherTerminalsTurnChangesNothingHere(t *testing.T) {
	s := newScene(t)
	s.rewind(clock("08:53:00"), "")
	observer := spec.Observer(&s.table, s.user)
	before := observer.Observe(harness.News{Now: clock("08:53:00"), Started: s.processes})
	s.turn(capturedSession, "00000002", "09:00:00", text("Elsewhere"), text("Done elsewhere"))
	changed := map[string]bool{}
	for _, path := range before.Paths {
		changed[path] = true
	}
	for _, hms := range []string{"09:00:02", "09:10:00"} {
		row := observer.Observe(harness.News{Now: clock(hms), Changed: changed}).Sightings[0]
		if row.Detail != "All done." || row.Local.Finished != before.Sightings[0].Local.Finished {
			t.Errorf("at %s: %+v", hms, row)
		}
	}
	s.expect(clock("09:10:00"), "idle")
}

func TestAFetchWithNoScreenWaitsOnlyWhileItsTerminalIsStill(t *testing.T) {
	if !proc.SilentSince(os.DevNull, time.Now().Add(time.Hour)) {
		t.Skip("this system does not stamp a terminal's writes")
	}
	for written, want := range map[string]agent.State{"08:52:39": agent.Waiting, "08:52:48": agent.Unknown} {
		s, _ := waitingOn(t, [4]string{"webfetch", `{"url":"http://a"}`, "webfetch", "http://a"})
		tty := filepath.Join(s.user, "tty")
		s.check(os.WriteFile(tty, nil, 0o600))
		s.check(os.Chtimes(tty, time.Time{}, clock(written)))
		s.processes[0].TTY = tty
		if row := s.sight("08:53:00"); row.State != want {
			t.Errorf("written at %s: %+v", written, row)
		}
	}
}

func TestWhatAnswersItselfCallsNobody(t *testing.T) {
	fetch := [4]string{"webfetch", `{"url":"http://a"}`, "webfetch", "http://a"}
	for _, c := range []struct {
		arg, at string
		call    [4]string
		want    agent.State
	}{
		{"", "08:52:39.400", bash("make"), agent.Working},
		{"acp", "08:52:40.500", bash("make"), agent.Working},
		{"acp", "08:52:42", bash("make"), agent.Waiting},
		{"acp", "08:53:00", fetch, agent.Unknown},
		{"acp", "08:53:15", fetch, agent.Waiting},
		{"--auto", "08:53:00", fetch, agent.Working},
	} {
		s, _ := waitingOn(t, c.call)
		s.table.Add(proctest.Entry{Process: s.processes[0], Args: []string{spec.Name, c.arg}, Cwd: "/home/user/proj"})
		if row := s.sight(c.at); row.State != c.want {
			t.Errorf("%+v: got %+v", c, row)
		}
	}
}

func TestOnlyAnEditorsServerIsARow(t *testing.T) {
	for client, want := range map[string]string{"": "", "desktop": "done  All done."} {
		s := newScene(t)
		env := map[string]string{openCode.clientVariable: client}
		s.table.Add(proctest.Entry{Process: s.processes[0], Args: []string{spec.Name, "serve"}, Cwd: "/home/user/proj", Env: env})
		s.replay("08:53:00", want)
	}
}

func TestReadGivesDecisionsAndLeavesOutWhatWasUndone(t *testing.T) {
	s := newScene(t)
	s.rewind(clock("08:55:00"), "")
	refused := `{"type":"tool","tool":"bash","state":{"input":{"command":"rm a"},"error":"` + rejected + ` with the following feedback: Keep it"}}`
	s.turn(capturedSession, capturedRun, "09:00:00", text("Tidy"), refused)
	s.turn(capturedSession, capturedRun, "09:01:00", text("A mistake"), text("Made"))
	s.exec(`UPDATE session SET revert = '{"messageID":"msg_z09:01:00"}'`)
	s.expect(clock("09:02:00"), "idle")
	turns, err := reader{openCode}.Turns(t.Context(), s.sight("09:02:00").Agent, 50)
	s.check(err)
	var said []string
	for _, turn := range turns {
		said = append(said, turn.Text)
	}
	if all := strings.Join(said, "|"); !strings.Contains(all, "|Which colour? Red|") || !strings.HasSuffix(all, "|Refused: bash: rm a\n\nKeep it") {
		t.Errorf("got %q", all)
	}
}

func TestKiloAsksAboutAPlanUntilItsTurnEndsOrGoesOn(t *testing.T) {
	s := newScene(t)
	s.rewind(clock("08:53:00"), "")
	s.turn(capturedSession, capturedRun, "09:00:00", text("Plan"), `{"type":"tool","tool":"plan_exit","state":{"status":"completed"}}`)
	s.exec(`UPDATE message SET data = json_set(data, '$.time.completed', ?) WHERE id = 'msg_z09:00:00r'`, clock("09:00:02").UnixMilli())
	// The captured files are OpenCode's.
	asKilo, v := spec, openCode
	v.asksAfterPlan = true
	asKilo.Watch = func(dir string) harness.Home { return newHome(v, dir) }
	need := func() agent.Need {
		return asKilo.Observer(&s.table, s.user).Observe(harness.News{Now: clock("09:10:00"), Started: s.processes}).Sightings[0].Need
	}
	if got := need(); got != agent.NeedPlan {
		t.Errorf("it needs %q", got)
	}
	s.log("09:05:00", capturedRun, `message="exiting loop" session.id=`+capturedSession)
	if got := need(); got != "" {
		t.Errorf("once dismissed, it needs %q", got)
	}
}
