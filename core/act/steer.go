package act

import (
	"context"
	"errors"
	"fmt"
	"time"

	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/remote"
	"perch/core/sys/proc"
	"perch/core/sys/text"
	"perch/core/term/grid"
)

// Steerer reads from and writes to agents on a caller's behalf. Each list is the snapshot that the
// agent was resolved in; the gate takes a fresh one itself. agent.Refused tells a refusal from a failure.
type Steerer struct {
	Gate steer.Gate
	// Remote stands in for the gate with a remote row, whose own machine has one.
	Remote Remote
	// Caller is the pid that asks. It is zero for a person's click, and where it cannot be known.
	Caller int
}

// Prompt returns what an agent asks.
func (x Steerer) Prompt(ctx context.Context, a agent.Agent) (agent.Prompt, error) {
	if a.Remote() {
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpPrompt})
		if err != nil {
			return agent.Prompt{}, err
		}
		return reply.Prompt.Prompt, nil
	}
	return x.Gate.Prompt(ctx, a)
}

// Answer answers the prompt that has the answer's fingerprint.
func (x Steerer) Answer(ctx context.Context, list agent.Snapshot, a agent.Agent, answer steer.Answer) (steer.Answered, error) {
	if err := x.notItself(list, a); err != nil {
		return steer.Answered{}, err
	}
	if x.launched(list, a) {
		answer.Barred = launcherBar
	}
	if a.Remote() {
		reply, err := x.Remote.Call(ctx, a, remote.Request{
			Op:          remote.OpAnswer,
			Fingerprint: answer.Fingerprint, Numbers: answer.Numbers, Text: []byte(answer.Text), Dialogs: answer.Dialogs, Barred: answer.Barred,
		})
		done := steer.Answered{Labels: reply.Labels}
		if reply.Prompt != nil {
			done.Next = &reply.Prompt.Prompt
		}
		return done, err
	}
	return x.Gate.Answer(ctx, a, answer)
}

// Decide is a click on Allow once or Deny, for the approval that the button was made for.
func (x Steerer) Decide(ctx context.Context, a agent.Agent, ask agent.Ask, allow bool) error {
	if a.Remote() {
		_, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpDecide, WaitID: ask.WaitID, Call: ask.Call, Allow: allow})
		return err
	}
	return x.Gate.Decide(ctx, a, ask, allow)
}

// trust accepts the folder-trust dialog, and nothing else. The agent needs only its ID, Harness, PID, Local.Start and Parent.
func (x Steerer) trust(ctx context.Context, list agent.Snapshot, a agent.Agent) error {
	if err := x.mayGrant(list, a); err != nil {
		return err
	}
	return x.Gate.Trust(ctx, a)
}

// Send submits a message. Queued says that a turn was under way.
func (x Steerer) Send(ctx context.Context, list agent.Snapshot, a agent.Agent, m steer.Message) (queued bool, err error) {
	// A raw message can run a command with no approval.
	if err = x.notItself(list, a); m.Raw {
		err = x.mayGrant(list, a)
	}
	if err != nil {
		return false, err
	}
	if a.Remote() {
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpSend, Text: []byte(m.Text), Raw: m.Raw})
		return reply.Queued, err
	}
	return x.Gate.Send(ctx, a, m)
}

// Interrupt stops the turn. Withdrawn is the message that started it, if the agent gave that back.
func (x Steerer) Interrupt(ctx context.Context, list agent.Snapshot, a agent.Agent) (withdrawn string, err error) {
	if err := x.notItself(list, a); err != nil {
		return "", err
	}
	if a.Remote() {
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpInterrupt})
		return reply.Text, err
	}
	return x.Gate.Interrupt(ctx, a)
}

// Stop ends an agent, by force once the grace is over.
func (x Steerer) Stop(ctx context.Context, list agent.Snapshot, a agent.Agent, grace time.Duration) (forced bool, err error) {
	if err := x.notItself(list, a); err != nil {
		return false, err
	}
	if a.Remote() {
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpStop, Grace: grace})
		return reply.Forced, err
	}
	return x.Gate.Stop(ctx, a, grace)
}

// Read returns an agent's last n turns, oldest first, as text that is safe to print.
func (x Steerer) Read(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	if a.Remote() {
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpRead, Turns: n})
		return reply.Turns, err
	}
	reader := x.Gate.Programs[a.Harness].Reader
	if reader == nil {
		return nil, fmt.Errorf("perch cannot read the conversations of %s; `perch peek %s` shows its screen", a.Harness, a.ID)
	}
	turns, err := reader.Turns(ctx, a, n)
	clean := make([]agent.Turn, len(turns))
	for i, turn := range turns {
		clean[i] = agent.Turn{Role: turn.Role, Text: text.Block(turn.Text), At: agent.PrintableTime(turn.At)}
		for _, tool := range turn.Tools {
			clean[i].Tools = append(clean[i].Tools, text.Line(tool))
		}
	}
	return clean, err
}

// Peeker reads agents' screens. It attaches to nothing, resizes nothing, and does not count as seeing.
type Peeker struct {
	Table  proc.Table
	Muxes  mux.Set
	Remote Remote
	// Replayers holds the programs that can replay a background job, by harness name.
	Replayers map[string]harness.Replayer
}

// Peek returns an agent's screen, or the reason why it cannot be read.
func (x Peeker) Peek(ctx context.Context, a agent.Agent) (*grid.Grid, error) {
	switch {
	case a.Remote():
		reply, err := x.Remote.Call(ctx, a, remote.Request{Op: remote.OpPeek})
		if err != nil {
			return nil, err
		}
		return grid.FromCapture(reply.Screen), nil
	case a.Local.Job != nil:
		return x.replay(ctx, a)
	case a.Place.Kind == agent.PlaceHeadless:
		return nil, errors.New("it is a scripted run, with no screen")
	}
	subject, err := mux.SubjectOf(x.Table, a)
	if err != nil {
		return nil, errors.New("it has ended")
	}
	pane, err := x.Muxes.Locate(ctx, subject)
	if errors.Is(err, mux.ErrOutside) {
		return nil, steer.ToOpen(a, "it runs in no multiplexer, so only its own window has its screen")
	} else if err != nil {
		return nil, err
	}
	readable, ok := pane.(mux.Capturer)
	if !ok {
		return nil, steer.ToOpen(a, fmt.Sprintf("this %s cannot give a pane's screen exactly", pane.Place().Kind))
	}
	capture, err := readable.Capture(ctx)
	if err != nil {
		return nil, err
	}
	return grid.FromCapture(capture), nil
}

func (x Peeker) replay(ctx context.Context, a agent.Agent) (*grid.Grid, error) {
	replayer, ok := x.Replayers[a.Harness]
	if !ok {
		return nil, steer.ToOpen(a, a.Harness+" keeps no output of its background jobs")
	}
	recording, err := replayer.Replay(ctx, a)
	if errors.Is(err, proc.ErrGone) {
		return nil, steer.ToOpen(a, "the job is not running, so it has no screen")
	} else if err != nil {
		return nil, err
	}
	screen := grid.New(recording.Columns, recording.Rows)
	_, err = screen.Write(recording.Output)
	return screen, err
}
