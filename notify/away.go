// Whether the person is away, and the summary of what they have missed.

package notify

import (
	"cmp"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
)

const (
	// answerLife is how long the system's answer holds, and so how often it is asked while the person is away.
	answerLife = 5 * time.Second
	// After longAbsence, it is asked only every slowAsking.
	longAbsence = 10 * time.Minute
	slowAsking  = 30 * time.Second
	// Two absences with no more than this between them are one.
	briefReturn = time.Minute
)

// presence is what is known of whether the person is at the machine. The system is asked only when the answer would change an alert.
type presence struct {
	// wanted is set by a step that needs a new answer.
	wanted    bool
	answered  time.Time
	lastInput time.Time
	away      bool
	locked    bool
	// left and returned bound the last absence. Returned is zero while that lasts.
	left, returned time.Time
}

// hear takes the system's answer.
func (p *presence) hear(answer desktop.Presence, now time.Time) {
	p.answered = now.Round(0)
	p.lastInput = p.answered.Add(-answer.Idle)
	p.locked = answer.Locked
	away := answer.Away()
	switch {
	case away && !p.away:
		// Nothing says when the screen was locked, and what prompted the question came just before the answer.
		left := agent.Earliest(p.lastInput, p.answered.Add(-answerLife))
		if left.Sub(p.returned) > briefReturn {
			p.left = left
		} else {
			p.left = agent.Earliest(p.left, left)
		}
		p.returned = time.Time{}
	case p.away && !away:
		p.returned = p.answered
	}
	p.away = away
}

// slept takes the news that the machine was asleep for a while since then. The person is away until the system says otherwise.
func (p *presence) slept(since time.Time) {
	if !p.away {
		*p = presence{away: true, left: since.Round(0)}
	}
}

// current reports whether the last answer still holds, and asks for another if not.
func (p *presence) current(now time.Time) bool {
	holds := now.Sub(p.answered).Abs() < answerLife
	p.wanted = p.wanted || !holds
	return holds
}

// confirmed reports whether the person is known not to be away.
func (p *presence) confirmed(now time.Time) bool { return p.current(now) && !p.away }

// happened is when the need arose, which for another machine's may be long before it is heard of.
func (n *need) happened() time.Time { return cmp.Or(n.row.Since, n.began) }

// missed reports whether the need arose during the last absence, and the person has yet to hear of it since.
func (p *presence) missed(n *need) bool {
	at := n.happened()
	during := !p.left.IsZero() && !at.Before(p.left) && (p.away || at.Before(p.returned))
	return during && n.Kind != kindRefusal && n.Kind != kindKept && !n.row.Local.Looked && !n.woken && !n.summarised
}

// followAbsence gathers the alerts of an absence into one, and shows that again when the person is back.
// It holds none back: someone who has not typed for a while may still be within earshot.
func (r *rules) followAbsence(needs []*need, now time.Time) {
	p := &r.presence
	if len(needs) == 0 {
		// Nobody asks when this absence ends, so what comes later must not be taken for part of it.
		if p.away && !p.answered.IsZero() {
			p.away = false
			p.returned = p.answered
			p.answered = time.Time{}
		}
		p.wanted = p.away // after a sleep
		return
	}
	missed := slices.DeleteFunc(slices.Clone(needs), func(n *need) bool { return !p.missed(n) })
	if len(missed) > 0 && p.confirmed(now) {
		r.summarise(missed, needs, now)
	} else if pile := slices.DeleteFunc(missed, func(n *need) bool { return !n.showing() }); len(pile) > 1 {
		for _, n := range pile {
			n.shared = awayTag
		}
	}
	if !p.away {
		r.watchForAbsence(needs, now)
	} else if p.current(now) {
		r.wakeAt(p.nextQuestion(), now)
	}
}

// nextQuestion is when to ask whether the person is back.
func (p *presence) nextQuestion() time.Time {
	if p.answered.Sub(p.left) >= longAbsence {
		return p.answered.Add(slowAsking)
	}
	return p.answered.Add(answerLife)
}

// summarise tells of what was missed, with the reminders that the absence held back.
func (r *rules) summarise(missed, needs []*need, now time.Time) {
	told := false
	for _, n := range missed {
		n.summarised = n.row.Local.Focus != agent.FocusPending
		if n.row.Local.Focus == agent.FocusAway {
			n.tell(awayTag, now)
			told = true
		}
	}
	if told {
		for _, n := range r.reminders(needs, now) {
			r.remindOf(n, awayTag, now)
		}
	}
}

// watchForAbsence asks at a new need, and again when the person will be away if they have typed nothing since.
func (r *rules) watchForAbsence(needs []*need, now time.Time) {
	p := &r.presence
	for _, n := range needs {
		if !n.began.After(p.lastInput) || n.began.After(now) {
			continue
		}
		ask := p.lastInput.Add(desktop.AwayAfter)
		if n.began.After(p.answered) {
			ask = p.answered.Add(answerLife)
		}
		p.wanted = p.wanted || !now.Before(ask)
		r.wakeAt(ask, now)
	}
}

// hasSlept reports whether the wall clock has run on while the one that stops in a sleep has not.
func hasSlept(since, now time.Time) bool {
	return now.Round(0).Sub(since.Round(0))-now.Sub(since) >= desktop.AwayAfter
}
