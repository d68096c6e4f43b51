package opencode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/grid"
	"perch/core/harness"
	"perch/core/proc"
)

const (
	// logLag is how long a request can take to reach the log.
	logLag = 1500 * time.Millisecond
	// The screen is read often while a request may be on its way, and seldom for an answer that leaves no record.
	eagerPause, patientPause = 400 * time.Millisecond, 2 * time.Second
)

// call is a tool call that shows no sign of having been let run. It reads "running" before its approval and after.
type call struct {
	part
	session *session
	// asks are the requests that can be about it. One call can need several, one after another.
	asks []ask
}

func (s *session) openCalls(asks []ask) (open []call) {
	for _, p := range s.calls {
		if !p.running() || p.State.Metadata != nil {
			continue
		}
		c := call{part: p, session: s}
		for _, a := range asks {
			// A request can be logged before its call is stored, but not before its step.
			if !a.at.Before(s.step.Time.Created.time()) && a.concerns(p) && !c.askedAlready(a) {
				c.asks = append(c.asks, a)
			}
		}
		open = append(open, c)
	}
	return open
}

// askedAlready takes a second request of one kind for that of a like call.
func (c call) askedAlready(a ask) bool {
	return slices.ContainsFunc(c.asks, func(before ask) bool { return before.permission == a.permission })
}

func (c call) need() agent.Need {
	switch c.Tool {
	case "question":
		return agent.NeedQuestion
	case "plan_exit":
		return agent.NeedPlan
	}
	return agent.NeedApproval
}

func (c call) since() time.Time {
	if len(c.asks) > 1 {
		return c.asks[len(c.asks)-1].at
	}
	return c.State.Time.Start.time()
}

// name is the same whether the screen or the log tells of the first request.
func (c call) name() string { return fmt.Sprint(c.session.step.id, c.CallID, max(len(c.asks), 1)) }

// silent is true of a tool that can run for long with nothing stored to say so.
func (c call) silent() bool {
	return !slices.Contains([]string{"bash", "task", "read", "write", "edit", "apply_patch"}, c.Tool)
}

func (c call) verdict() harness.Verdict {
	v := harness.Verdict{State: agent.Waiting, Need: c.need(), Detail: c.summary(), Since: c.since(), Wait: c.name(), Call: agent.Call{ID: c.CallID}}
	if last := len(c.asks) - 1; last >= 0 && c.asks[last].permission == "external_directory" {
		return v.Noting("Outside its folder: " + strings.Join(c.asks[last].patterns, " "))
	}
	v.Call.Text, v.Call.Command = c.State.Input.Command, c.Tool == "bash"
	return v
}

// glance is the last look at the screen, which settles what the records leave open.
type glance struct {
	looking, blind bool
	// asked is when the look began, and view what it found.
	asked, at time.Time
	view      harness.View
}

// awaited returns the call that the person is asked about. Approvals are shown before questions, the oldest first.
func (g *glance) awaited(p *harness.Pass, ref proc.Ref, open []call) (call, bool) {
	if screen, arrived := p.News.Screens[ref]; arrived {
		g.looking, g.at, g.blind = false, g.asked, !screen.Readable
		g.view = driver{}.View(harness.Display{Grid: grid.FromCapture(screen.Text)})
	}
	slices.SortStableFunc(open, func(a, b call) int {
		return cmp.Or(cmp.Compare(a.need(), b.need()), cmp.Compare(min(len(b.asks), 1), min(len(a.asks), 1)))
	})
	for _, c := range open {
		seen := g.at.After(c.since()) && !g.blind
		switch {
		case p.Within(followGrace, c.since()):
			p.Unsettled = true
		case c.need() != agent.NeedApproval:
			return c, true
		case len(c.asks) > 0 && !c.silent():
			return c, true
		case len(c.asks) > 0:
			p.Unsettled = g.look(p, ref, patientPause) && !seen || p.Unsettled
			if !seen || g.view.Shows != harness.ShowsBox || g.at.Sub(c.asks[len(c.asks)-1].at) < logLag {
				return c, true
			}
		default:
			if p.Within(logLag, c.since()) {
				p.Unsettled = g.look(p, ref, eagerPause) && !seen || p.Unsettled
			}
			if seen && len(open) == 1 && strings.HasPrefix(g.view.Prompt.Text, approvalTitle) && p.Within(stepGrace, c.since()) {
				return c, true
			}
		}
	}
	return call{}, false
}

// look asks for the screen if a look is due, and reports whether one is under way.
func (g *glance) look(p *harness.Pass, ref proc.Ref, pause time.Duration) bool {
	if g.blind {
		pause = stepGrace
	}
	if !g.looking && !p.Within(pause, g.asked) {
		g.looking, g.asked, p.Report.Screens = true, p.Now, append(p.Report.Screens, ref)
	}
	return g.looking
}
