package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// gazeWait is the longest that an alert waits to hear whether the person is already looking.
// The answer takes some 30 ms, and ten times that on a machine that agents keep busy.
const gazeWait = 750 * time.Millisecond

// occasion is one thing that calls for the person. An answer about one says nothing of the next.
type occasion struct {
	id    agent.ID
	wait  string
	since time.Time
}

func occasionOf(a agent.Agent) occasion { return occasion{id: a.ID, wait: a.WaitID, since: a.Since} }

// gaze is what is known of where the person is looking.
type gaze struct {
	calling []agent.Agent
	began   map[occasion]time.Time
	answers map[occasion]agent.Focus
	asking  bool
	askedAt time.Time
}

func canBeLookedAt(a agent.Agent) bool {
	return a.WantsAttention() && !a.Hidden && (a.Local.Job == nil || len(a.Local.Job.Viewers) > 0)
}

// applyGaze sets each row's gaze, asks about new occasions, and returns when the wait for an answer ends.
func (w *Watcher) applyGaze(ctx context.Context, now time.Time, list []agent.Agent) (due time.Time) {
	if w.Looking == nil {
		return due
	}
	g := &w.gaze
	began := map[occasion]time.Time{}
	g.calling = make([]agent.Agent, 0, len(g.calling))
	unanswered := false
	// Asking may start a program, so in a crowd new occasions gather for longer than a step.
	gap := 4 * w.breather()
	for i, a := range list {
		if !canBeLookedAt(a) {
			continue
		}
		o := occasionOf(a)
		if began[o] = g.began[o]; began[o].IsZero() {
			began[o] = now
		}
		g.calling = append(g.calling, a)
		answer, answered := g.answers[o]
		unanswered = unanswered || !answered
		if deadline := began[o].Add(gap + gazeWait); !answered && now.Before(deadline) {
			list[i].Local.Focus, due = agent.FocusPending, earliest(due, deadline)
		} else {
			list[i].Local.Focus = answer
		}
	}
	if g.began = began; !unanswered {
		return due
	}
	if next := g.askedAt.Add(gap); now.Before(next) {
		return earliest(due, next)
	}
	w.askGaze(ctx, slices.DeleteFunc(slices.Clone(g.calling), func(a agent.Agent) bool {
		_, answered := g.answers[occasionOf(a)]
		return answered
	}))
	return due
}

func (w *Watcher) askGaze(ctx context.Context, rows []agent.Agent) {
	g := &w.gaze
	if g.asking || len(rows) == 0 {
		return
	}
	askedAt := time.Now()
	g.asking, g.askedAt = true, askedAt
	go func() {
		looking := w.Looking(ctx, rows)
		w.post(func() {
			g.asking = false
			maps.DeleteFunc(g.answers, func(o occasion, _ agent.Focus) bool { return g.began[o].IsZero() })
			var seen []agent.ID
			for _, a := range rows {
				o := occasionOf(a)
				switch last, answered := g.answers[o]; {
				case !looking[a.ID]:
					g.answers[o] = agent.FocusAway
				case !answered, last == agent.FocusAllAlong:
					g.answers[o] = agent.FocusAllAlong
				default:
					g.answers[o] = agent.FocusOn
				}
				if looking[a.ID] && a.State != agent.Waiting {
					seen = append(seen, a.ID)
				}
			}
			if len(seen) > 0 {
				w.save(func(m *state.State) { m.See(askedAt, seen...) })
			}
		})
	}()
}
