package codex

import (
	"fmt"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func runsScript(id string, commands ...string) string {
	var script string
	for _, command := range commands {
		script += fmt.Sprintf("tools.exec_command({cmd: %s});", command)
	}
	return fmt.Sprintf(`"type":"custom_tool_call","name":"exec","call_id":%q,"input":%q`, id, script)
}

func commandEnds(command string) string {
	return fmt.Sprintf(`"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["bash","-lc",%q]}`, command)
}

func personSays(message string) string {
	return fmt.Sprintf(`"type":"item_completed","item":{"type":"UserMessage","content":[{"text":%q}]}`, message)
}

const (
	asksThree = `"type":"item_completed","item":{"type":"AgentMessage","id":"q1","content":[{"text":"Which colour?"}],"questions":[` +
		`{"title":"Which colour?","options":["Green","Blue"]},{"title":"What name?"},{"title":"Which size?","options":["S","L"]}]}`
	answersFirst = "<send_user_message_question_reply>\n" +
		`[{"answer":"Blue","questionItemId":"[\"request_user_input_async\",\"q1\",0]"}]` + "\n</send_user_message_question_reply>"
)

// inTurn is a terminal on the shared server, whose turn has begun.
func inTurn(t *testing.T) (s *scene, id string) {
	s = newScene(t, true)
	s.startServer()
	s.start(1)
	id = s.load(serverPID, 1, "task")
	s.record(id, turnBegins)
	s.status(id, statusActive)
	return s, id
}

// expectOpen wants the row to leave it to the screen which of these commands asks, and returns its wait.
func (s *scene) expectOpen(commands string) (wait string) {
	s.t.Helper()
	s.observe()
	row := s.report.Sightings[0]
	if row.ByScreen == nil || row.Local.Call.Text != "" {
		s.t.Fatalf("got %+v", row)
	}
	var got []string
	for _, open := range row.ByScreen.Open {
		got = append(got, open.Text)
	}
	if strings.Join(got, " ") != commands {
		s.t.Fatalf("got the commands %q, want %q", got, commands)
	}
	return row.WaitID
}

func TestAWaitOutlastsTheOtherCommandsOfItsScript(t *testing.T) {
	s, id := inTurn(t)
	s.record(id, runsScript("c1", `"make"`, `"ls"`, `"ls"`))
	s.runCommand(50, id)
	s.status(id, statusApproval)
	first := s.expectOpen("make ls")
	if row := s.report.Sightings[0]; row.Detail != "" || !row.Local.Queued {
		t.Fatalf("got %+v", row)
	}
	s.table.Remove(50)
	s.record(id, commandEnds("make"))
	if s.expectOpen("make ls") != first {
		t.Error("the wait changed when another command ended")
	}
	s.record(id, commandEnds("ls"))
	if s.expectOpen("make ls") == first || s.report.Sightings[0].Local.Queued {
		t.Error("the second of two like commands is not a wait of its own, and the last")
	}
}

// runCommand gives the server a child, as a command of that thread is.
func (s *scene) runCommand(pid int, thread string) {
	child := proc.Process{Ref: proc.Ref{PID: pid}, Parent: serverPID, Started: s.news.Now}
	s.table.Add(proctest.Entry{Process: child, Env: map[string]string{threadVariable: thread}})
}

func TestEachOfSeveralIdenticalCommandsHasItsOwnWait(t *testing.T) {
	direct := func(id string) string { return strings.Replace(escalates, "c1", id, 1) }
	firstEnds := commandEnds("make")
	for name, c := range map[string]struct {
		calls []string
		ends  string
	}{
		"in a script": {[]string{runsScript("c1", `"make"`, `"make"`, `"make"`)}, firstEnds},
		"computed":    {[]string{runsScript("c1", `"make" + target`)}, firstEnds},
		"in a loop":   {[]string{strings.Replace(runsScript("c1", `"make"`), "tools.", "for (const i of all) tools.", 1)}, firstEnds},
		"as calls":    {[]string{direct("c1"), direct("c2"), direct("c3")}, strings.Replace(firstEnds, "exec-1", "c1", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			s, id := inTurn(t)
			for _, call := range c.calls {
				s.record(id, call)
			}
			s.status(id, statusApproval)
			wait := func() string {
				s.expect("1 task waiting/approval")
				return s.report.Sightings[0].WaitID
			}
			first := wait()
			s.runCommand(49, "another thread")
			if wait() != first || s.report.Again.IsZero() {
				t.Error("the wait did not hold, or its answer is not looked for")
			}
			s.runCommand(50, id)
			second := wait()
			s.table.Remove(50)
			s.record(id, c.ends)
			if wait() != second {
				t.Error("the second wait changed when the first command ended")
			}
			s.runCommand(51, id)
			third := wait()
			if first == second || second == third || first == third {
				t.Errorf("the waits are %s, %s and %s", first, second, third)
			}

			s.observer = s.newObserver(s.table)
			s.news.Started, _ = s.table.List()
			if wait() != third {
				t.Error("another perch has another id for it")
			}
		})
	}
}

func TestAScriptThatCannotBeReadLeavesAllToTheScreen(t *testing.T) {
	s, id := inTurn(t)
	s.record(id, runsScript("c1", `"make" + target`))
	s.record(id, `"type":"custom_tool_call_output","call_id":"c1","output":"Script running with cell ID 1"`)
	s.record(id, runsScript("c2", `"make"`))
	s.status(id, statusApproval)
	s.expectOpen("")
	if s.report.Sightings[0].Detail != "" {
		t.Errorf("got %+v", s.report.Sightings[0])
	}
}

func TestASubagentAsksBesideItsParent(t *testing.T) {
	s, id := inTurn(t)
	s.expect("1 task working")
	sub := s.load(serverPID, 0, "sub")
	s.serve(sub, func(t *served) { t.parent, t.status = id, statusApproval })
	s.record(sub, turnBegins)
	s.record(sub, runsScript("c2", `"ls"`))
	s.expect("1 task waiting/approval: A subagent asks · Shell: ls")
	s.record(id, escalates)
	s.status(id, statusApproval)
	s.expectOpen("ls make")
}

func TestTheScreenSaysWhichMidTurnQuestionsAreOpen(t *testing.T) {
	s, id := inTurn(t)
	s.record(id, asksThree)
	for _, c := range []struct{ screen, row string }{
		{"async-folded", "1 task waiting/question: Which colour?"},
		{"async-free", "1 task waiting/question: What name?"},
		{"async-folded-narrow", "1 task waiting/question: Which size?"},
		{"working", "1 task working"},
	} {
		s.screen = capture(t, "0.177.3/"+c.screen)
		s.expect(c.row)
	}
	s.record(id, turnEnds)
	s.status(id, statusIdle)
	s.expect("1 task done")
}

func TestAQuestionOutlastsItsTurn(t *testing.T) {
	s, id := inTurn(t)
	s.record(id, asksThree)
	s.expect("1 task waiting/question: Which colour?")
	wait := s.report.Sightings[0].WaitID
	s.record(id, personSays(answersFirst))
	s.record(id, turnEnds)
	s.status(id, statusIdle)
	s.expect("1 task waiting/question: What name?")
	row := s.report.Sightings[0]
	if !row.Local.AsksInWords || row.WaitID != wait {
		t.Errorf("got %+v", row)
	}
	turns, err := harness.LogReader(spec.Decode).Turns(t.Context(), row.Agent, 1)
	if err != nil || turns[0].Role != agent.User || turns[0].Text != "Blue" {
		t.Errorf("got %+v, %v", turns, err)
	}
	s.record(id, turnBegins)
	s.status(id, statusActive)
	s.expect("1 task working")
}
