package ui

import (
	"context"
	"strings"
	"time"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/sys/text"
)

const (
	// settleTime is how long a screen gets to catch up with a change of its row.
	settleTime = 700 * time.Millisecond
	// A moving screen is read at most once in shortestGap, and for no more than one part in restFactor of the time.
	shortestGap = 300 * time.Millisecond
	restFactor  = 8
	// Each read on another machine is a login there.
	shortestRemoteGap = 5 * time.Second
)

// turnsShown is more than a panel holds.
const turnsShown = 12

// preview is an agent's screen or else, with the reason why there is none, its last turns.
type preview struct {
	of     agent.ID
	screen []string
	reason string
	turns  []agent.Turn
}

// updatePreview reads the selected agent's screen when that is due, and returns when it next will be.
func (s *session) updatePreview(now time.Time) time.Time {
	a, _ := s.model.current()
	if s.model.agentIsOpen() || s.model.screen != nil || act.Resumable(a) {
		a = agent.Agent{}
	}
	if a.ID != s.pacer.subject.ID {
		s.stopReading()
	}
	s.pacer.follow(a, now)
	if s.pacer.start(now) {
		ctx, cancel := context.WithCancel(s.ctx)
		s.stopReading = cancel
		s.spawn(func() func() {
			defer cancel()
			p := s.read(ctx, a)
			wanted := ctx.Err() == nil
			return func() {
				s.pacer.finish(time.Since(now), time.Now())
				if wanted {
					s.model.preview = p
				}
			}
		})
	}
	return s.pacer.next()
}

func (s *session) read(ctx context.Context, a agent.Agent) preview {
	screen, err := s.Peek(ctx, a)
	if err == nil {
		return preview{of: a.ID, screen: linesOf(screen)}
	}
	// The cure that follows is a command line, and here Enter does the same.
	reason, _, _ := strings.Cut(text.Line(err.Error()), "; `perch open")
	turns, _ := s.Read(ctx, a, turnsShown)
	return preview{of: a.ID, reason: reason, turns: turns}
}

// pacer decides when the preview is read. No multiplexer tells of a change on a screen, so it goes by the row:
// once when that changes, once more a moment later, and over and over only while the agent works.
type pacer struct {
	subject agent.Agent
	// due is zero while no read is called for.
	due     time.Time
	reading bool
	// remaining is the reads still to come for the last change.
	remaining int
}

// follow names the agent to show, which is the zero one for none.
func (p *pacer) follow(a agent.Agent, now time.Time) {
	was := p.subject
	p.subject = a
	switch {
	case a.ID == "":
		p.due = time.Time{}
		p.remaining = 0
	case a.ID != was.ID:
		p.due = now
		p.remaining = 1
	case a.State != was.State || a.WaitID != was.WaitID || !a.Since.Equal(was.Since) || a.PID != was.PID || a.Place != was.Place:
		p.due = now
		p.remaining = 2
	}
}

func (p *pacer) refresh(now time.Time) {
	if p.subject.ID != "" {
		p.due = now
	}
}

// next is when to call start, and zero for never.
func (p *pacer) next() time.Time {
	if p.reading {
		return time.Time{}
	}
	return p.due
}

// start reports whether a read begins now.
func (p *pacer) start(now time.Time) bool {
	if due := p.next(); due.IsZero() || due.After(now) {
		return false
	}
	p.reading = true
	p.due = time.Time{}
	p.remaining = max(p.remaining-1, 0)
	return true
}

func (p *pacer) finish(took time.Duration, now time.Time) {
	p.reading = false
	switch {
	case !p.due.IsZero():
	case p.subject.State == agent.Working && p.subject.Remote():
		p.due = now.Add(max(shortestRemoteGap, restFactor*took))
	case p.subject.State == agent.Working:
		p.due = now.Add(max(shortestGap, restFactor*took))
	case p.remaining > 0:
		p.due = now.Add(settleTime)
	}
}
