package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
)

// Decoder turns the records of one conversation into events. It embeds a Fold, whose methods the events are.
type Decoder interface {
	// Take reads one line of a log.
	Take(line []byte)
	// Folded, Enough and Judge come with the Fold. A program may have its own Enough and Judge.
	Folded() *Fold
	Enough() bool
	Judge(p *Pass) Verdict
}

// Stage is how far the latest turn has come.
type Stage int

const (
	// NoTurn means that the records so far have none.
	NoTurn Stage = iota
	// MidTurn lasts until the program says that the turn has ended.
	MidTurn
	// TurnEnded has an Outcome.
	TurnEnded
)

// Fold is what a conversation's events add up to, for every program: its state, its turns, its receipt and its usage.
type Fold struct {
	Stage Stage
	// Began is when the latest turn did, and zero if that lies before the records that were read.
	Began time.Time
	// Touched is the time of the last event that moved a turn on.
	Touched time.Time
	// Outcome is how the last turn to end did so: done, failed or idle.
	Outcome Verdict
	// FirstPrompt and Reply are first lines: of the conversation, and of the agent's latest message.
	FirstPrompt, Reply string
	// LastSaid is that message, whole, which may end in a question.
	LastSaid string
	// Request is as in a row.
	Request string
	// Name is one that the person gave the conversation.
	Name   string
	Header Header
	// Calls have no result yet, and Waits no answer.
	Calls []ToolCall
	Waits []Wait

	work  work
	Usage agent.Usage
	// usedAt is when the context was last counted.
	usedAt time.Time
	// Quotas holds the latest readings of its account's limits.
	Quotas []agent.Quota

	// IsSubagent is set for a subagent's own records, in which no message is the person's.
	IsSubagent bool
	// StartsMidFile is set when the records begin past the start of their file.
	StartsMidFile bool
	// UnknownFormat is set while they are not in a form that perch knows.
	UnknownFormat bool

	// Turns is kept only for a Reader, since it grows without bound.
	Turns     []agent.Turn
	keepTurns bool
	// lastWords holds the letters that Drew was last given.
	lastWords string
}

// Header is what a log says of its conversation, as far as it does.
type Header struct {
	ID, Title, Cwd string
	Created        time.Time
}

// ToolCall is a call of the agent's. Its Detail is also its line in a turn.
type ToolCall struct {
	OpenCall
	At time.Time
	// Need is set when a prompt about it is more than an approval, and Questions counts those that it asks.
	Need      agent.Need
	Questions int
	// Delegates is set when it starts a subagent.
	Delegates bool
	// Escalates is set when it asks to leave the sandbox.
	Escalates bool
	// Script is set when it is a program that makes calls. Steps holds those that it spells out, which stand for it in a turn.
	Script bool
	Steps  []ToolCall
	// Ended is set on a step that has run.
	Ended bool
}

// Wait is a prompt that the records tell of.
type Wait struct {
	Verdict
	// Rank orders prompts: the program shows the first of the lowest.
	Rank int
	// Subagent is the one that asks, if it is not the session itself.
	Subagent string
}

// Prompted is a message of the person's.
func (f *Fold) Prompted(at time.Time, message string) {
	// A conversation's first message is left to its title, which the program may have worded better.
	if f.FirstPrompt != "" || f.StartsMidFile {
		f.Request = cmp.Or(RequestIn(message), f.Request)
	}
	if f.FirstPrompt == "" {
		f.FirstPrompt = FirstLine(message)
	}
	f.beginWork(at)
	f.Remarked(at, message)
}

// Remarked is a turn of the person's that asks for no work, such as the note of an interrupt.
func (f *Fold) Remarked(at time.Time, message string) {
	if f.keepTurns {
		f.Turns = append(f.Turns, agent.Turn{Role: agent.User, Text: message, At: at})
	}
}

// TurnBegan is the start of a turn, whoever began it.
func (f *Fold) TurnBegan(at time.Time) {
	f.Began = at
	f.Reply = ""
	f.LastSaid = ""
	f.TurnWentOn(at)
}

// TurnWentOn is any sign that a turn is under way.
func (f *Fold) TurnWentOn(at time.Time) {
	f.Stage = MidTurn
	f.Touched = at
}

// Replied is a message of the agent's.
func (f *Fold) Replied(at time.Time, message string) {
	f.Reply = FirstLine(message)
	f.LastSaid = message
	f.AddToTurn(at, message)
}

// AddToTurn adds words, or a line for each of some calls, to the agent's turn. It changes nothing else.
func (f *Fold) AddToTurn(at time.Time, words string, calls ...string) {
	if !f.keepTurns {
		return
	}
	if len(f.Turns) == 0 || f.Turns[len(f.Turns)-1].Role != agent.Assistant {
		f.Turns = append(f.Turns, agent.Turn{Role: agent.Assistant, At: at})
	}
	turn := &f.Turns[len(f.Turns)-1]
	turn.Text = strings.TrimSpace(turn.Text + "\n\n" + words)
	turn.Tools = append(turn.Tools, calls...)
}

// CallBegan is a tool call that the agent has made.
func (f *Fold) CallBegan(call ToolCall) {
	f.Calls = append(f.Calls, call)
	if len(call.Steps) == 0 {
		f.AddToTurn(call.At, "", call.Detail)
	}
	for _, step := range call.Steps {
		f.AddToTurn(call.At, "", step.Detail)
	}
}

// CallEnded is a call's result. It also ends any wait about that call.
func (f *Fold) CallEnded(id string) {
	f.Calls = slices.DeleteFunc(f.Calls, func(c ToolCall) bool { return c.ID == id })
	f.Waits = slices.DeleteFunc(f.Waits, func(w Wait) bool { return w.Call.ID == id })
}

// Asked is a prompt that has opened.
func (f *Fold) Asked(w Wait) {
	w.State = agent.Waiting
	f.Waits = append(f.Waits, w)
}

// Answered closes the prompt whose verdict has that Wait.
func (f *Fold) Answered(wait string) {
	f.Waits = slices.DeleteFunc(f.Waits, func(w Wait) bool { return w.Wait == wait })
}

// Finished ends the turn with the latest reply.
func (f *Fold) Finished(at time.Time) {
	f.end(at, agent.Done, f.Reply)
	f.Outcome.Asks = ClosingQuestion(f.LastSaid)
}

// Failed ends the turn in an error.
func (f *Fold) Failed(at time.Time, reason string) {
	f.AddToTurn(at, reason)
	f.end(at, agent.Failed, FirstLine(reason))
}

// Dropped ends the turn with no outcome, as an interrupt or a refusal does.
func (f *Fold) Dropped(at time.Time) {
	f.Waits = nil
	f.end(at, agent.Idle, "")
}

func (f *Fold) end(at time.Time, state agent.State, detail string) {
	f.Stage = TurnEnded
	f.Touched = at
	f.Calls = nil
	f.Outcome = Verdict{State: state, Detail: detail, Since: at}
	if state != agent.Idle {
		f.Outcome.Finished = at
		f.Outcome.Worked = at.Sub(cmp.Or(f.Began, at))
	}
}

// EndedIn reports whether the latest turn has ended in that state.
func (f *Fold) EndedIn(state agent.State) bool {
	return f.Stage == TurnEnded && f.Outcome.State == state
}

// Folded implements Decoder.
func (f *Fold) Folded() *Fold { return f }

// Enough reports whether the records read so far reach back far enough to tell the state.
func (f *Fold) Enough() bool { return !f.Began.IsZero() }

// Judge gives the state by the events alone.
func (f *Fold) Judge(*Pass) Verdict {
	switch {
	case len(f.Waits) > 0:
		v := f.Shown().Verdict
		v.Queued = v.Queued || len(f.Waits) > 1
		return v
	case f.Stage == MidTurn:
		return f.Working()
	}
	return cmp.Or(f.Outcome, Verdict{State: agent.Idle})
}

// Shown returns the wait that is on the screen. There must be one.
func (f *Fold) Shown() Wait {
	return slices.MinFunc(f.Waits, func(a, b Wait) int { return cmp.Compare(a.Rank, b.Rank) })
}

// Working is the verdict on a turn under way.
func (f *Fold) Working() Verdict {
	v := Verdict{State: agent.Working, Since: f.Began}
	if len(f.Calls) > 0 {
		v.Detail = f.Calls[0].Detail
	}
	return v
}

// Why describes the fold for the debug log.
func (f *Fold) Why() string {
	stage := [...]string{NoTurn: "no turn", MidTurn: "a turn under way", TurnEnded: "a turn that ended " + string(f.Outcome.State)}
	return fmt.Sprintf("its records have %s, %d open calls and %d prompts", stage[f.Stage], len(f.Calls), len(f.Waits))
}

// Reader is a program whose conversations can be read from its own records.
type Reader interface {
	// Turns returns up to the last n, oldest first. Their text is raw. A session with no record yet has none.
	Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error)
}

// KeepTurns makes a fold keep its Turns from now on.
func (f *Fold) KeepTurns() { f.keepTurns = true }

// LastTurns returns up to n of the Turns.
func (f *Fold) LastTurns(n int) []agent.Turn { return f.Turns[max(len(f.Turns)-n, 0):] }

const refusedMark = "Refused: "

// Refused is the person's turn for a call that they refused. The reason may be empty.
func Refused(call, reason string) string {
	return strings.TrimSpace(refusedMark + call + "\n\n" + reason)
}

// IsRefusal tells such a turn from a message.
func IsRefusal(turn agent.Turn) bool { return strings.HasPrefix(turn.Text, refusedMark) }

// RefusedCall returns the call of such a turn.
func RefusedCall(turn agent.Turn) (call string, refused bool) {
	line, _, _ := strings.Cut(turn.Text, "\n")
	call, refused = strings.CutPrefix(line, refusedMark)
	return call, refused && turn.Role == agent.User
}
