//go:build linux

// Package claude_test tells the stories of Claude Code in its less usual modes.
package claude_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

var calling = rig.Match{Words: "a call for the person", Holds: agent.Agent.WantsAttention}

func pendingOn(on agent.PendingOn) rig.Match {
	return rig.Match{Words: "pending on " + string(on), Holds: func(a agent.Agent) bool { return a.Pending.On == on }}
}

// story is a perch that watches one session.
type story struct {
	*rig.World
	claude *rig.Claude
	list   *rig.Watcher
	row    rig.Match
	id     string
}

// begin takes a session through one question, which puts it on the list at once.
func begin(w *rig.World, l rig.Launch) story {
	w.T.Helper()
	w.Daemon()
	return beginWatched(w, l)
}

// beginWatched is begin for a perch that runs already.
func beginWatched(w *rig.World, l rig.Launch) story {
	w.T.Helper()
	l.Dir = w.Project("api")
	s := story{World: w, list: w.Watch(), claude: w.ClaudeIn(w.Tmux().NewSession("api"), l)}
	s.claude.Say("do:ask")
	id := s.list.Await(rig.PID(s.claude.PID), rig.Need(agent.NeedQuestion)).ID
	s.row = rig.ID(id)
	s.id = string(id)
	s.claude.Answer("2")
	s.list.Await(s.row, rig.State(agent.Done))
	return s
}

// mark dismisses the last outcome, and returns the index of the first snapshot to come.
func (s story) mark() int {
	s.T.Helper()
	s.MustPerch("dismiss", s.id)
	s.list.AwaitNone(s.row, calling)
	return len(s.list.History())
}

// goesOn waits until the session is pending on a task, and wants no call since that snapshot.
func (s story) goesOn(from int, detail string) agent.Agent {
	s.T.Helper()
	row := s.list.Await(s.row, rig.State(agent.Working), pendingOn(agent.OnTask), rig.Detail(detail))
	if s.list.EverSince(from, s.row, calling) {
		s.T.Errorf("it called the person before %q had ended", detail)
	}
	return row
}

func TestClaudeCallsNobodyWhileItWillGoOnByItself(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		subscriber := []string{"ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=made-up-token-for-the-rig"}
		d := w.Desktop()
		d.Tray()
		s := beginWatched(w, rig.Launch{Args: []string{"--allowedTools", "Monitor,Bash"}, Env: subscriber})

		from := s.mark()
		s.claude.Say(`do:tool Monitor {"command":"until [ -e /tmp/built ]; do sleep 0.1; done","description":"the build","timeout_ms":600000}`)
		monitoring := s.goesOn(from, "Monitor: the build")
		d.AwaitFinishes(0)
		w.WriteFile("/tmp/built", "")
		done := s.list.Await(s.row, rig.State(agent.Done), rig.Detail(model.Greeting))
		if whole := done.Local.Finished.Sub(monitoring.Since); done.Local.Worked < whole {
			t.Errorf("it worked for %v of the %v since the message", done.Local.Worked, whole)
		}
		d.AwaitFinishes(1)

		from = s.mark()
		s.claude.Say(`do:tool Agent {"description":"explore","prompt":"do:slow Look around","run_in_background":true}`)
		s.goesOn(from, "Subagent: explore")
		d.AwaitFinishes(1)
		w.Release("Look around")
		s.list.Await(s.row, rig.State(agent.Done), rig.Detail(model.Greeting))

		from = s.mark()
		s.claude.Say(`do:tool ScheduleWakeup {"delaySeconds":1200,"reason":"check the tests","prompt":"Check"}`)
		if asleep := s.goesOn(from, "Timer: check the tests"); time.Until(asleep.Pending.Until) < 10*time.Minute {
			t.Errorf("it wakes at %v", asleep.Pending.Until)
		}
		s.claude.Say(`do:tool ScheduleWakeup {"stop":true}`)
		s.list.Await(s.row, rig.State(agent.Done))

		from = s.mark()
		s.claude.Say("/goal the tests pass")
		s.goesOn(from, "Goal: the tests pass")
		w.Release(model.GoalCheck)
		s.list.Await(s.row, rig.State(agent.Done))

		s.mark()
		s.claude.Say(`do:tool CronCreate {"cron":"0 0 1 7 *","prompt":"Check","recurring":true}`)
		s.list.Await(s.row, rig.State(agent.Done))
		s.mark()
		s.claude.Say(`do:tool Monitor {"command":"sleep 600","description":"the log","persistent":true,"timeout_ms":600000}`)
		s.list.Await(s.row, rig.State(agent.Done), rig.Detail("A background shell"))

		from = s.mark()
		s.claude.Say("do:limit")
		if limited := s.list.Await(s.row, pendingOn(agent.OnLimit)); time.Until(limited.Pending.Until) < time.Hour {
			t.Errorf("the limit ends at %v", limited.Pending.Until)
		}
		s.claude.AwaitScreen("esc to cancel")
		if s.list.EverSince(from, s.row, calling) {
			t.Error("a limit that it waits out called the person")
		}
		s.claude.Type(rig.Esc)
		if stopped := s.list.Await(s.row, rig.State(agent.Failed), rig.Detail("limit")); time.Until(stopped.LimitResets) < time.Hour {
			t.Errorf("the limit that stopped it resets at %v", stopped.LimitResets)
		}
	})
}

// permissionHook allows a command a second after its prompt has opened, unless it is to leave that to the person.
const permissionHook = `[ -e /tmp/leave ] && exit
until grep -q '"waiting"' ~/.claude/sessions/*.json; do sleep 0.05; done
sleep 1
echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'
`

func TestClaudesConversationIsWhatCounts(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.WriteFile("/tmp/hook", permissionHook)
		hooks := `{"hooks":{"PermissionRequest":[{"matcher":"Bash","hooks":[{"type":"command","command":"sh /tmp/hook"}]}]}}`
		s := begin(w, rig.Launch{Args: []string{"--settings", hooks}})
		awaitRead := func(text string) {
			w.Eventually("perch read to have "+text, func() bool { return strings.Contains(w.MustPerch("read", s.id, "-n", "40"), text) })
		}
		awaitRead(model.Question + " → Blue")

		from := s.mark()
		s.claude.Say("do:bash touch started; until [ -e /tmp/go ]; do sleep 0.1; done")
		w.Eventually("the command to run", func() bool { return w.Exec(rig.Command("test", "-e", w.Project("api")+"/started")).Code == 0 })
		s.claude.AwaitStatus("busy")
		if s.list.EverSince(from, s.row, calling) {
			t.Error("a prompt that a hook settled called the person")
		}
		s.claude.AwaitScreen("esc to interrupt")
		w.MustPerch("send", s.id, "Mind the tests")
		awaitRead("Mind the tests")
		w.WriteFile("/tmp/go", "")
		s.list.Await(s.row, rig.State(agent.Done))

		w.WriteFile("/tmp/leave", "")
		s.claude.Say("do:bash touch other.txt")
		s.list.Await(s.row, rig.Need(agent.NeedApproval))
		prompt := w.AwaitPrompt(s.id, "touch other.txt")
		w.MustPerch("answer", s.id, fmt.Sprint(len(prompt.Options)), "--fingerprint", prompt.Fingerprint, "--text", "Use make")
		s.list.Await(s.row, rig.State(agent.Done))
		awaitRead("Refused: Bash: touch other.txt")
		awaitRead("Use make")

		s.claude.Say("do:slow do:say The wrong way")
		s.claude.Say("/status")
		s.claude.AwaitScreen("esc to close")
		w.Release("The wrong way")
		s.list.Await(s.row, rig.State(agent.Done), rig.Detail("A menu is open · The wrong way"))
		s.claude.Type(rig.Esc)
		s.claude.AwaitStatus("idle")
		s.claude.AwaitScreen(rig.InputBox)

		s.mark()
		session := s.claude.Entry().SessionID
		twin := w.ClaudeIn(w.Tmux().NewSession("twin"), rig.Launch{Dir: w.Project("api"), Args: []string{"--resume", session}})
		s.list.Await(s.row, rig.State(agent.Idle))
		from = len(s.list.History())
		twin.Say("do:say In the second")
		w.AwaitRow(rig.PID(twin.PID), rig.State(agent.Done))
		w.AwaitRow(s.row, rig.State(agent.Idle))

		if s.list.EverSince(from, s.row, calling) || s.list.EverSince(from, s.row, rig.State(agent.Working)) {
			t.Error("the terminal that ran nothing changed")
		}

		// The first terminal knows nothing of that turn, so its next message takes that one's place, as after a rewind.
		s.claude.Say("do:say In the first")
		s.list.Await(s.row, rig.State(agent.Done), rig.Detail("In the first"))
		if read := w.MustPerch("read", s.id, "-n", "40"); strings.Count(read, "Mind the tests") != 1 || strings.Contains(read, "In the second") {
			t.Errorf("this is not the conversation as it stands:\n%s", read)
		}

		w.Tmux().Run("kill-server")
		s.list.Await(s.row, rig.State(agent.Stopped))
	})
}

func TestClaudesTeammatesStandUnderTheirLead(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		s := begin(w, rig.Launch{Args: []string{"--teammate-mode", "tmux"}, Env: []string{"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1"}})
		from := s.mark()
		s.claude.Say(`do:tool Agent {"description":"help","name":"ada","prompt":"do:slow do:bash touch mate.txt"}`)
		ada := rig.Match{Words: "ada, under her lead", Holds: func(a agent.Agent) bool { return a.Name == "ada" && string(a.Parent) == s.id }}
		w.AwaitRow(ada, rig.State(agent.Working), rig.Place("tmux"))
		s.goesOn(from, "Teammate: ada")

		w.Release("touch mate.txt")
		s.list.Await(s.row, rig.Need(agent.NeedApproval), rig.Detail("touch mate.txt"))
		w.MustPerch("answer", s.id, "1", "--fingerprint", w.AwaitPrompt(s.id, "touch mate.txt").Fingerprint)
		s.list.Await(s.row, rig.State(agent.Done), rig.Detail(model.Greeting))
		w.AwaitRow(ada, rig.State(agent.Done), rig.Detail(model.AfterTool), rig.Group(agent.GroupIdle))
		if problems := w.Ls().Problems; len(problems) > 0 {
			t.Errorf("a team is a problem: %v", problems)
		}

		s.claude.Say("do:slow do:say Never")
		s.list.Await(s.row, rig.State(agent.Working))
		s.claude.Type(rig.Esc)
		s.list.Await(s.row, rig.State(agent.Idle))
	})
}

func TestClaudeUnderTheSDKCallsOnlyWhenItsHostDoesNotAnswer(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		w.WriteFile("/tmp/in", "")
		cmd := w.ClaudeCommand(rig.Launch{Dir: w.Project("api"), Env: []string{"CLAUDE_CODE_ENTRYPOINT=sdk-ts"}},
			strings.Fields("--output-format stream-json --input-format stream-json --verbose --permission-prompt-tool stdio")...)
		cmd.Argv = append([]string{"sh", "-c", `tail -n +1 -s 0.1 -f /tmp/in | "$@"`, "host"}, cmd.Argv...)
		host := w.Start(cmd)
		send := func(line string) { w.Must("sh", "-c", `printf '%s\n' "$0" >>/tmp/in`, line) }
		allow := func(nth int) {
			var requests [][]string
			w.Eventually("a request to the host", func() bool {
				requests = regexp.MustCompile(`"control_request","request_id":"([^"]+)"`).FindAllStringSubmatch(host.Stdout(), -1)
				return len(requests) > nth
			})
			send(fmt.Sprintf(`{"type":"control_response","response":{"subtype":"success","request_id":%q,"response":{"behavior":"allow"}}}`, requests[nth][1]))
		}

		send(`{"type":"user","message":{"role":"user","content":"do:two touch one.txt ||| touch two.txt"}}`)
		allow(0)
		row := rig.ID(list.Await(rig.Place(agent.PlaceApp), rig.Group(agent.GroupNeedsYou), rig.Detail("touch two.txt")).ID)
		for _, snapshot := range list.History() {
			for _, asking := range rig.Rows(snapshot, calling) {
				if !strings.Contains(asking.Detail, "touch two.txt") {
					t.Errorf("the host's own approval called the person: %+v", asking)
				}
			}
		}
		allow(1)
		list.Await(row, rig.State(agent.Done), rig.Group(agent.GroupFinished))
	})
}
