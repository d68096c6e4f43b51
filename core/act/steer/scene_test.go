package steer

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

// scene is a made-up program in a made-up pane, for the moments that a real one cannot be made to hit.
type scene struct {
	mux.Pane
	t     *testing.T
	gate  Gate
	table proctest.Table
	agent agent.Agent
	view  harness.View
	keys  harness.Keys
	typed []string
	// screen is the text beside the view.
	screen string
	// onLook and onType change the scene behind the gate's back.
	onLook func(looks int)
	onType func(input string)
	looks  int
	// reserved is set while nobody else can type, and notices is what the caller was told.
	reserved bool
	notices  []string
}

func stage(t *testing.T, story func(s *scene)) {
	locks := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s := &scene{t: t, view: box(""), keys: harness.Keys{Submit: harness.Enter}, onLook: func(int) {}, onType: func(string) {}}
		s.run(proc.Process{Ref: proc.Ref{PID: 7, Start: 7}, TTY: "/dev/pts/1", Group: 7, Foreground: 7})
		s.agent = agent.Agent{ID: "abcdefgh", Harness: "made-up", State: agent.Idle, PID: 7, AcceptsInput: true, Local: agent.Local{Start: 7}}
		s.gate = Gate{
			Table: &s.table, Muxes: mux.Set{s}, Programs: map[string]harness.Steering{"made-up": {Driver: s}},
			List: func(context.Context, int) (agent.Snapshot, error) {
				return agent.Snapshot{Agents: []agent.Agent{s.agent}}, nil
			},
			LockFolder: func() (string, error) { return locks, nil },
			Notice:     func(message string) { s.notices = append(s.notices, message) },
		}
		story(s)
	})
}

func (s *scene) run(p proc.Process)                                    { s.table.Add(proctest.Entry{Process: p}) }
func (s *scene) Kind() agent.PlaceKind                                 { return "made-up" }
func (s *scene) Locate(context.Context, mux.Subject) (mux.Pane, error) { return s, nil }
func (s *scene) View(harness.Display) harness.View                     { return s.view }
func (s *scene) Keys() harness.Keys                                    { return s.keys }

func (s *scene) Look(context.Context) (mux.Screen, error) {
	s.looks++
	s.onLook(s.looks)
	return mux.Screen{Capture: s.screen}, nil
}

func (s *scene) Type(_ context.Context, input string) error {
	s.typed = append(s.typed, input)
	s.onType(input)
	return nil
}

func (s *scene) Reserve(context.Context) (release func(), err error) {
	s.reserved = true
	return func() { s.reserved = false }, nil
}

// submit is the made-up program's key that prompts ignore.
const submit = "\x11"

func box(draft string) harness.View {
	return harness.View{Shows: harness.ShowsBox, Box: harness.Box{Field: harness.Field{Draft: draft}, Submit: submit}}
}

// approval has its options in an unusual order.
func approval(command string) harness.View {
	p := harness.Page{Text: "Run?\n" + command, Subject: command, Command: true}
	for i, effect := range []agent.Effect{agent.Widens, agent.Denies, agent.Allows} {
		p.Options = append(p.Options, harness.Option{Number: i + 1, Label: string(effect), Effect: effect, Current: i == 0, Key: harness.Key(strconv.Itoa(i + 1))})
	}
	return harness.View{Shows: harness.ShowsPrompt, Prompt: p}
}

// asks puts up an approval that closes on any key, and returns its fingerprint.
func (s *scene) asks(wait, command string) string {
	s.t.Helper()
	s.view, s.agent.State, s.agent.Need, s.agent.WaitID = approval(command), agent.Waiting, agent.NeedApproval, wait
	s.agent.Local.Call = agent.Call{ID: "call-" + wait, Text: command, Command: true}
	s.onType = func(string) { s.view = box("") }
	prompt, err := s.gate.Prompt(s.t.Context(), s.agent)
	if err != nil {
		s.t.Fatal(err)
	}
	s.looks = 0
	return prompt.Fingerprint
}

func (s *scene) sendHello() error {
	_, err := s.gate.Send(s.t.Context(), s.agent, Message{Text: "hello", Patience: time.Minute})
	return err
}

func (s *scene) answer(fingerprint string, number int) error {
	_, err := s.gate.Answer(s.t.Context(), s.agent, Answer{Fingerprint: fingerprint, Numbers: []int{number}})
	return err
}

// came checks the outcome: an error with those words, or none, and exactly that input. An error is a refusal just when nothing was typed.
func (s *scene) came(err error, words string, typed ...string) {
	s.t.Helper()
	if (err == nil) != (words == "") || err != nil && (!strings.Contains(err.Error(), words) || agent.Refused(err) != (len(typed) == 0)) || !slices.Equal(s.typed, typed) {
		s.t.Errorf("got %v (refused: %t) after typing %q; want %q after %q", err, agent.Refused(err), s.typed, words, typed)
	}
	if s.reserved {
		s.t.Error("the pane is still reserved")
	}
	s.typed = nil
}
