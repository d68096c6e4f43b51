package gemini

import (
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// underWay judges a turn that the chat does not show to be over. With no chat, t is zero and the terminal is all there is.
func (s *session) underWay(p *harness.Pass, t turn) (harness.Verdict, bool) {
	p.Report.Titles = append(p.Report.Titles, s.Ref)
	says, at := titleSign(s.title), s.title.At
	if says == silent {
		if says = unheard; s.look(p, t.at) {
			// A screen is read again when it changes, so the last is still true.
			says, at = s.screenSign(), p.Now.Add(-lookPace)
		}
	}
	s.told = s.told || says >= ready
	if says != blocked {
		s.blockedAt, s.asked = time.Time{}, asked{}
	}
	working := harness.Verdict{State: agent.Working, Since: t.began}
	switch {
	case says == blocked && !at.Before(t.at):
		return s.waiting(p, t, working)
	case t.last == nothing && (says == ready || says == silent):
		return harness.Unknown(s.whyNoChat()), true
	case says == busy, says == silent && t.last != replied:
		return working, true
	case says == silent:
		// Where the terminal has never told anything, asking on would cost for ever.
		if !s.told && !p.Within(startGrace, t.at) && s.verdict.State == agent.Unknown {
			s.settled = t
		}
		return harness.Verdict{State: agent.Unknown, Detail: "It has finished or needs you; " + s.whySilent(), Since: t.at}, true
	case says == ready && t.last == replied && at.After(t.began.Add(promptLag)) && at.After(t.at.Add(recordLag)):
		if at.After(t.at.Add(afterglow)) {
			s.settled = t
		}
		return harness.Verdict{State: agent.Done, Detail: t.text, Since: t.at, Finished: t.at, Worked: t.worked()}, true
	case says == ready && t.last != replied && at.After(t.at.Add(unendedGrace)):
		if s.verdict.State == agent.Idle && at.After(s.restedAt) {
			s.settled = t
		}
		s.restedAt = at
		return harness.Verdict{State: agent.Idle, Since: t.at}, true
	}
	// The terminal has not caught up. A single listing waits for it, and a row that is already there says what the chat does.
	p.Unsettled = true
	return working, t.last != nothing
}

func (s *session) whyNoChat() string {
	if !s.doubtful {
		return "It keeps no chat file that perch can read"
	}
	return "perch cannot tell which chat file is its own, as when two sessions start together in one folder"
}
