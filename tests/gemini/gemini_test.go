//go:build linux

// Package gemini_test tells the stories of the real Gemini CLI.
package gemini_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// session is one row, driven through perch's own commands.
type session struct {
	w    *rig.World
	list *rig.Watcher
	id   agent.ID
}

func (s session) await(conditions ...rig.Match) agent.Agent {
	s.w.T.Helper()
	return s.list.Await(append(conditions, rig.ID(s.id))...)
}

func (s session) do(command string, args ...string) string {
	s.w.T.Helper()
	return s.w.Must(append([]string{"perch", command, string(s.id)}, args...)...)
}

func (s session) answer(asked string, choice ...string) {
	s.w.T.Helper()
	prompt := s.prompt()
	if !strings.Contains(prompt.Text, asked) {
		s.w.T.Fatalf("want %q in %+v", asked, prompt)
	}
	s.do("answer", append(choice, "--fingerprint", prompt.Fingerprint)...)
}

func (s session) finishes(reply string) {
	s.w.T.Helper()
	s.await(rig.State(agent.Done), rig.Detail(reply))
}

func inFolder(dir string) rig.Match {
	return rig.Match{Words: "in " + dir, Holds: func(a agent.Agent) bool { return a.Cwd == dir && a.Harness == "gemini" }}
}

// startedAfter matches a row whose process is younger than that moment.
func startedAfter(moment time.Time) rig.Match {
	return rig.Match{Words: "a process started after " + moment.String(), Holds: func(a agent.Agent) bool {
		const startField, clockTick = 21, 10 * time.Millisecond
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", a.PID))
		fields := strings.Fields(string(stat))
		var uptime unix.Timespec
		if len(fields) <= startField || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
			return false
		}
		ticks, _ := strconv.Atoi(fields[startField])
		age := time.Duration(uptime.Nano()) - time.Duration(ticks)*clockTick
		return age < time.Since(moment)
	}}
}

func TestGeminiThroughEveryState(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		moved, dir := rig.Home+"/moved", w.Project("api")
		w.UseGemini(moved)
		list, pane := w.Watch("--all"), w.Tmux().NewSession("api")
		pane.Type("cd " + dir + " && GEMINI_CLI_HOME=" + moved + " GEMINI_CLI_TRUST_WORKSPACE=true gemini\r")
		s := session{w, list, list.Await(inFolder(dir), rig.State(agent.Idle), rig.Place("tmux")).ID}

		s.do("send", "do:slow do:two")
		s.await(rig.State(agent.Working))
		w.Release("do:two")
		first := s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: touch one.txt"))
		if refused := w.Perch("send", string(s.id), "1"); refused.Code != 3 {
			t.Fatalf("text at a prompt: %s", refused)
		}
		s.answer("touch one.txt", "1")
		if second := s.await(rig.Need(agent.NeedApproval), rig.Detail("two.txt")); second.WaitID == first.WaitID {
			t.Error("two approvals have one wait")
		}
		if list.Ever(rig.State(agent.Done)) {
			t.Error("the words before a call were taken for the end of the turn")
		}
		s.answer("touch two.txt", "1")
		s.finishes(model.AfterTool)
		_, err := os.Stat(filepath.Join(dir, "two.txt"))
		w.Check(err)

		s.do("send", `do:tool ask_user {"questions":[`+
			`{"header":"A","question":"Which colour?","type":"choice","options":[{"label":"Red","description":"warm"},{"label":"Blue","description":"cool"}]},`+
			`{"header":"B","question":"Your name?","type":"text"}]}`)
		s.await(rig.Need(agent.NeedQuestion), rig.Detail("Which colour?"))
		s.answer("Which colour?", "3", "--text", "Pink")
		s.await(rig.Need(agent.NeedQuestion), rig.Detail("Your name?"))
		s.answer("Your name?", "1", "--text", "Bo")
		s.finishes(model.AfterTool)
		w.AwaitScreen(pane, "→ Pink")

		s.do("send", "do:write")
		s.await(rig.Need(agent.NeedApproval), rig.Detail("new.txt"))
		refusal := len(list.History())
		s.answer("Apply this change?", "4")
		s.await(rig.State(agent.Idle))
		s.do("send", "do:slow on and on")
		w.AwaitHeard("on and on")
		s.do("interrupt")
		s.await(rig.State(agent.Idle))
		if list.EverSince(refusal, rig.State(agent.Done)) {
			t.Error("a refusal or an interrupt showed as done")
		}
		if turns := s.do("read"); strings.Count(turns, "do:write") != 1 || !strings.Contains(turns, "on and on") {
			t.Errorf("read gave:\n%s", turns)
		}

		s.do("send", "do:err")
		before := s.await(rig.State(agent.Failed), rig.Detail(model.ErrorMessage))
		s.do("send", "/clear", "--raw")
		s.await(rig.State(agent.Idle))
		s.do("send", "do:bash")
		last := s.await(rig.Need(agent.NeedApproval))
		if last.SessionID == before.SessionID || last.Title != "do:bash" || len(list.Now().Agents) != 1 {
			t.Errorf("after /clear: %+v", list.Now())
		}
		w.Signal(last.PID, syscall.SIGKILL)
		s.await(rig.State(agent.Lost), rig.Group(agent.GroupNeedsYou))
		w.AwaitRow(rig.ID(last.ID), rig.Group(agent.GroupNeedsYou))
		s.do("dismiss")
		if left := w.Ls("--all").Agents; len(left) != 0 {
			t.Errorf("left over: %+v", left)
		}
	})
}

func TestGeminiLaunchedBesideAScriptedRun(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		w.UseGemini(rig.Home)
		list := w.Watch("--all")
		id := w.Must("perch", "new", "--in", "tmux", "--agent", "gemini", "--confirm", dir, "do:say from the pane")
		const trustFile = rig.Home + "/.gemini/trustedFolders.json"
		w.Eventually("the folder to be trusted", func() bool { return rig.Exists(trustFile) })
		trusted, err := os.Stat(trustFile)
		w.Check(err)
		// It restarts once the folder is trusted, and only then gets its prompt.
		s := session{w, list, agent.ID(id)}
		launched := s.await(rig.State(agent.Done), rig.Detail("from the pane"), startedAfter(trusted.ModTime()))
		w.HeardOnceInPrivate("from the pane")

		script := w.Start(rig.Cmd{Argv: []string{"gemini", "-p", "do:slow do:say from the script"}, Dir: dir})
		list.Await(inFolder(dir), rig.Place(agent.PlaceHeadless), rig.State(agent.Working))
		w.Release("from the script")
		script.Wait()
		if rows := w.Ls("--all").Agents; len(rows) != 1 || rows[0].SessionID != launched.SessionID || rows[0].Detail != "from the pane" {
			t.Errorf("the scripted run changed the session's row: %+v", rows)
		}
		s.do("stop")
		s.await(rig.State(agent.Stopped))
	})
}

func TestGeminiInAWindowWithNoMultiplexer(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.UseGemini(rig.Home)
		desktop, list := w.DesktopWithoutPanel(), w.Watch("--all")
		desktop.Xterm(rig.Cmd{Argv: []string{"gemini", "-i", "do:bash"}, Dir: w.Project("api"), Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}})
		list.Await(rig.Need(agent.NeedApproval), rig.Place(agent.PlaceTerminal))
	})
}
