package act

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/run"
)

// roundGap is the pause after which `next` starts again from the most urgent agent.
const roundGap = 2 * time.Minute

// ErrNobody means that no agent needs the person.
var ErrNobody = errors.New("no agent needs you")

// Next opens the most urgent agent that this round of jumps has not visited.
func (x Actor) Next(ctx context.Context, list agent.Snapshot) (a agent.Agent, note string, err error) {
	calling := list.Outstanding()
	if len(calling) == 0 {
		return a, "", ErrNobody
	}
	// The turn is taken before the jump, so that a door which fails does not block the rest.
	a = calling[0]
	x.remember(func(s *state.State) { a = advance(&s.Round, calling, time.Now()) })
	// A key that moves on is no word to start anything.
	if Resumable(a) {
		return a, fmt.Sprintf("It has no terminal to go to; `perch resume %s` continues it, and `perch dismiss %[1]s` lets it go.", a.ID), nil
	}
	note, err = x.jump(ctx, list, a, extendRun)
	return a, note, err
}

func advance(round *state.Round, calling []agent.Agent, now time.Time) agent.Agent {
	if now.Sub(round.At).Abs() > roundGap {
		round.Visited = nil
		round.Joined = false
	}
	i := slices.IndexFunc(calling, func(a agent.Agent) bool { return !slices.Contains(round.Visited, a.ID) })
	if i < 0 {
		i = 0
		round.Visited = nil
	}
	round.Visited = append(round.Visited, calling[i].ID)
	round.At = now.UTC()
	return calling[i]
}

// Jumper gets the person to an agent. It logs each jump, since only it knows the door.
type Jumper interface {
	// Jump returns a note when it is not sure to have landed on the very pane, and an agent.Miss when it is sure not to have.
	Jump(ctx context.Context, a agent.Agent, all []agent.Agent) (made state.Jump, note string, err error)
	Return(ctx context.Context, made state.Jump) (note string, err error)
	Attach(ctx context.Context, a agent.Agent) (run.Command, error)
}

// Open goes to an agent, which counts as a look.
func (x Actor) Open(ctx context.Context, list agent.Snapshot, a agent.Agent) (note string, err error) {
	return x.jump(ctx, list, a, setLastJump)
}

// jump calls record, under the state file's lock, if the person has moved.
func (x Actor) jump(ctx context.Context, list agent.Snapshot, a agent.Agent, record func(state.Jump, *state.State)) (note string, err error) {
	clicked := time.Now()
	if err := reachable(a); err != nil {
		return "", err
	}
	made, note, err := x.Jumper.Jump(ctx, a, list.Agents)
	if err != nil && !agent.Missed(err) {
		return "", err
	}
	// After a miss the agent is still unseen, but there may be a way back.
	x.remember(func(s *state.State) {
		if err == nil && !a.Remote() {
			s.Look(seenAt(a, clicked), a.ID)
		}
		if made.Moved() {
			record(made, s)
		}
	})
	if err != nil {
		return "", err
	}
	if a.Remote() && a.WantsAttention() {
		if err := x.Look(a); err != nil {
			note = strings.TrimSpace(note + " It was not marked as seen: " + err.Error())
		}
	}
	return note, nil
}

// Attach returns the command that shows an agent in this terminal.
func (x Actor) Attach(ctx context.Context, a agent.Agent) (run.Command, error) {
	if err := reachable(a); err != nil {
		return run.Command{}, err
	}
	command, err := x.Jumper.Attach(ctx, a)
	if err != nil {
		return run.Command{}, err
	}
	// The perch that it runs on another machine marks it there, and an older one would clear a failure.
	if !a.Remote() || a.Local.Remote.Older && a.State == agent.Failed && a.WantsAttention() {
		x.remember(func(s *state.State) { s.Look(seenAt(a, time.Now()), a.ID) })
	}
	return command, nil
}

// remember changes the state file where a failure to do so must not fail the jump.
func (x Actor) remember(change func(*state.State)) {
	logUnsaved(x.Local.State.Update(change))
}

func logUnsaved(err error) {
	if err != nil {
		slog.Warn("cannot remember what was done", "error", err)
	}
}

// A stopped job can be opened again; nothing else that has ended can.
func reachable(a agent.Agent) error {
	if a.State.Ended() && a.Local.Job == nil && !a.Local.Remote.Dormant {
		logOutcome("jump", a, time.Now(), agent.ErrEnded)
		return agent.ErrEnded
	}
	return nil
}

// Back returns to the pane or window that the last jump, or the last run of Next, left.
// The multiplexer clients with the spared pids stay where they are, and keep their way back.
func (x Actor) Back(ctx context.Context, spared ...int) (note string, err error) {
	var made state.Jump
	err = x.Local.State.Update(func(s *state.State) {
		var rest state.Jump
		made, rest = splitJump(s.Jump, spared)
		setLastJump(rest, s)
		// The round is over, and the next starts from the most urgent.
		s.Round.Visited = nil
	})
	switch {
	case err != nil:
		return "", err
	case made.From.Empty() && made.To.Empty():
		return "", errors.New("there is no jump to go back from; `perch next`, `perch open` and a click make one")
	case made.From.Empty():
		return "", errors.New("cannot go back: the desktop did not say which window the last jump left")
	}
	return x.Jumper.Return(ctx, made)
}

// splitJump takes the moves of some clients out of a jump. The window goes with the client that moved first.
func splitJump(whole state.Jump, clients []int) (made, theirs state.Jump) {
	isTheirs := func(v state.View) bool { return slices.Contains(clients, v.Client.PID) }
	first := slices.IndexFunc(whole.From.Views, isTheirs)
	switch {
	case first < 0:
		return whole, theirs
	case first == 0:
		theirs = whole
	default:
		made = whole
	}
	split := func(views []state.View) (own, others []state.View) {
		return slices.DeleteFunc(slices.Clone(views), isTheirs), slices.DeleteFunc(slices.Clone(views), func(v state.View) bool { return !isTheirs(v) })
	}
	made.From.Views, theirs.From.Views = split(whole.From.Views)
	made.To.Views, theirs.To.Views = split(whole.To.Views)
	return made, theirs
}

func setLastJump(made state.Jump, s *state.State) {
	s.Jump = made
	s.Round.Joined = false
}

// extendRun makes one jump of a run of Next, so that Back returns to before the first.
func extendRun(made state.Jump, s *state.State) {
	if s.Round.Joined {
		made = s.Jump.Then(made)
	}
	s.Jump = made
	s.Round.Joined = true
}
