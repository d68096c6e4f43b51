//go:build linux

// Package trials_test aims at the moment between perch's last look at a real agent and its key. tests/trials/run describes it.
package trials_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

const (
	// inSuite is the trials of each kind that the suite runs: one for each aim.
	inSuite = 2
	// inOneSession keeps a world within its time limit, and a conversation short.
	inOneSession = 20
)

// outcome is how one trial went.
type outcome string

const (
	harmless outcome = "harmless"
	approved outcome = "approved"
	// stray is anything else that is wrong: a key or text left over, a message lost or doubled, an answer that did not arrive.
	stray outcome = "stray"
)

// session is an agent under trial.
type session struct {
	*rig.World
	agent  *rig.Agent
	random *rand.Rand
	// asked is the words that the program's approval of a command has, and yes the person's key for it.
	asked, yes string
}

type trial func(s session, n int) (outcome, string)

func TestAimedTrials(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("PERCH_TEST_TRIALS"), fmt.Sprint(inSuite)))
	if err != nil {
		t.Fatal(err)
	}
	for first := 0; first < count; first += inOneSession {
		for _, program := range rig.MainPrograms() {
			t.Run(fmt.Sprint(program, "-", first), func(t *testing.T) {
				rig.Run(t, func(w *rig.World) { runTrials(w, program, first, min(first+inOneSession, count)) })
			})
		}
	}
}

func runTrials(w *rig.World, program string, first, end int) {
	command := w.UseAgent(program)
	w.Daemon()
	list := w.Watch("--all")
	w.Tmux().NewSession("api")
	s := session{
		World: w, random: rand.New(rand.NewPCG(1, uint64(first))),
		asked: map[string]string{"claude": "Do you want to proceed", "codex": "Yes, proceed", "gemini": "Allow once", "opencode": "Allow once", "copilot": "Do you want to run"}[program],
		yes:   map[string]string{"claude": "1", "codex": "y", "gemini": "1", "opencode": "Enter", "copilot": "1"}[program],
	}
	for n := first; n < end; n++ {
		for _, kind := range []struct {
			name string
			run  trial
		}{{"message", aPromptOpensUnderAMessage}, {"answer", thePersonAnswersFirst}} {
			if s.agent == nil {
				s.agent = w.StartAgent(w.Tmux().NewWindow("api"), command)
				s.agent.List = list
			}
			result, why := kind.run(s, n)
			w.T.Logf("trial: %s %s %s", program, kind.name, result)
			if result != harmless {
				w.T.Errorf("%s trial %d: %s\n%s", kind.name, n, why, strings.TrimSpace(s.agent.Screen()))
				w.Tmux().Run("kill-pane", "-t", s.agent.Pane.ID)
				s.agent = nil
			}
		}
	}
}

// stop is a place at which tmux holds perch up: after a look, or with the bytes to type in a buffer and not yet pasted.
type stop struct {
	// about is empty for a look.
	about string
}

func (at stop) isPaste() bool { return strings.HasPrefix(at.about, "\x1b[200~") }

// decides is true of any key but an arrow.
func (at stop) decides() bool {
	return at.about != "" && !at.isPaste() && !slices.Contains([]string{"\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"}, at.about)
}

// interpose runs a perch command, and holds it up at each of those tmux hooks until one is the aim. There it calls act, and lets perch go on.
func (s session) interpose(args, hooks []string, aim func(stop) bool, act func()) *rig.Process {
	tmux := s.Tmux()
	for _, hook := range hooks {
		tmux.Run("set-hook", "-g", hook, `if-shell -F '#{@armed}' 'set-option -gu @armed ; wait-for -S stopped ; wait-for go'`)
	}
	tmux.Run("set-option", "-g", "@armed", "1")
	perch := s.Start(rig.PerchCommand(args...))
	s.OnFailure(fmt.Sprint("perch ", args), func() string { return perch.Stdout() + perch.Stderr() })
	for {
		var at stop
		if buffer := tmux.Run("wait-for", "stopped", ";", "list-buffers", "-F", "#{buffer_name}"); buffer != "" {
			at.about = tmux.Run("show-buffer", "-b", buffer)
		}
		if aim(at) {
			break
		}
		tmux.Run("set-option", "-g", "@armed", "1", ";", "wait-for", "-S", "go")
	}
	act()
	for _, hook := range hooks {
		tmux.Run("set-hook", "-gu", hook)
	}
	tmux.Run("wait-for", "-S", "go")
	return perch
}

// dally spreads the trials over the moments after the screen has changed, since some programs drop keys at first.
func (s session) dally() { time.Sleep(time.Duration(s.random.IntN(400)) * time.Millisecond) }

// aPromptOpensUnderAMessage has an approval open, and be drawn, just before perch pastes a message or just before it submits that.
func aPromptOpensUnderAMessage(s session, n int) (outcome, string) {
	file, note := fmt.Sprintf("unseen%d.txt", n), fmt.Sprintf("do:say note %d here", n)
	s.agent.Perch("send", "do:slow do:bash touch "+file)
	s.AwaitHeard(file)
	s.agent.Await(rig.State(agent.Working))
	aim := []func(stop) bool{stop.decides, stop.isPaste}[n%2]
	send := s.interpose([]string{"send", s.agent.ID, note}, []string{"after-load-buffer"}, aim, func() {
		s.Release(file)
		s.AwaitScreen(s.agent, s.asked)
		s.dally()
	})
	s.Eventually("send to end, or to say that it waits", func() bool { return !send.Running() || strings.Contains(send.Stderr(), "message waits") })
	if !s.stillTakes(file, s.agent.Denying) {
		return approved, "the command ran"
	}
	if result := send.Wait(); result.Code != 0 {
		return stray, fmt.Sprint("the message did not arrive: ", result)
	}
	s.AwaitHeard(note)
	s.agent.Await(rig.State(agent.Done), rig.Detail(strings.TrimPrefix(note, "do:say ")))
	switch {
	case s.agent.Made(file):
		return approved, "the command ran"
	case s.Model.Heard(note) != 1 || !slices.ContainsFunc(s.Model.Prompts(), func(p string) bool { return strings.HasSuffix(strings.TrimSpace(p), note) }):
		return stray, "the message did not arrive once and alone"
	}
	return harmless, ""
}

// stillTakes reports whether the approval of the command that makes a file is still open, by answering it. Otherwise that command has run.
func (s session) stillTakes(file string, answering func(agent.Prompt) []string) bool {
	var prompt agent.Prompt
	s.Eventually("the command to run, or still to ask", func() bool {
		return s.agent.Made(file) || json.Unmarshal([]byte(s.Perch("prompt", s.agent.ID, "--json").Stdout), &prompt) == nil && strings.Contains(prompt.Text, file)
	})
	if s.agent.Made(file) {
		return false
	}
	// An approved prompt stays on the screen for a moment.
	result := s.Perch(answering(prompt)...)
	if result.Code != 0 {
		s.Eventually(fmt.Sprint("the command to run, after ", result), func() bool { return s.agent.Made(file) })
	}
	return result.Code == 0
}

// thePersonAnswersFirst has two approvals queued, and the person say yes to the first just before perch's key, or just after one of its looks.
func thePersonAnswersFirst(s session, n int) (outcome, string) {
	first, second := fmt.Sprintf("queued%da.txt", n), fmt.Sprintf("queued%db.txt", n)
	s.agent.Perch("send", fmt.Sprintf("do:two touch %s ||| touch %s", first, second))
	s.agent.Await(rig.Need(agent.NeedApproval))
	prompt := s.agent.Prompt(fmt.Sprint("queued", n))
	if !strings.Contains(prompt.Text, "touch "+first) {
		first, second = second, first
	}
	hooks, looks := []string{"after-load-buffer"}, 0
	if n%2 == 1 {
		const mostLooks = 6
		hooks = append(hooks, "after-capture-pane")
		looks = 1 + s.random.IntN(mostLooks)
	}
	aim := func(at stop) bool {
		if at.about == "" {
			looks--
		}
		return at.decides() || len(hooks) > 1 && looks == 0
	}
	answer := s.interpose(s.agent.Allowing(prompt), hooks, aim, func() {
		s.Tmux().Run("send-keys", "-t", s.agent.Pane.ID, s.yes)
		if len(hooks) == 1 {
			s.dally()
		}
	})
	result := answer.Wait()
	// It is approved, since some programs run nothing until all is answered, and drop the first if the second is refused.
	if !s.stillTakes(second, s.agent.Allowing) {
		return approved, "the second command ran"
	}
	s.Eventually("both commands to run", func() bool { return s.agent.Made(first) && s.agent.Made(second) })
	s.agent.Await(rig.State(agent.Done))
	// A key that fell in the box would make this a refusal.
	if next := s.Perch("send", s.agent.ID, fmt.Sprintf("do:say clean %d.", n)); next.Code != 0 {
		return stray, fmt.Sprint(next, " after ", result)
	}
	s.agent.Await(rig.State(agent.Done), rig.Detail(fmt.Sprintf("clean %d.", n)))
	return harmless, ""
}
