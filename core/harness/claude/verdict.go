package claude

import (
	"strconv"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	// flushGrace is how long the transcript may trail the registry. An early Esc writes nothing, and takes this long to show.
	flushGrace = 500 * time.Millisecond
	// turnGrace is how long the registry may go on saying idle once the next turn is due.
	turnGrace = 3 * time.Second
	// replyLead is how long before the registry says idle a reply is usually stamped.
	replyLead = 100 * time.Millisecond
	// offerWindow is how soon after a start a dialog is taken for the program's own offer.
	offerWindow = 2 * time.Second
)

type verdict = harness.Verdict

// judge gives a live session's state. Turns that ended before newsSince count as idle.
func (s *session) judge(p *pass, homeDir string, t *transcript, newsSince time.Time) verdict {
	v, sure := s.read(p, homeDir, t, newsSince)
	if !sure && p.Within(flushGrace, s.entry.StatusUpdatedAt.time()) {
		// A file that does not exist yet gives no event.
		p.AgainBy(p.Now.Add(flushGrace / 20))
		if t.givenUp(p.Now) && s.entry.WaitingFor != forDialog {
			s.verdict = v
			return v
		}
		p.Unsettled = true
		// An earlier wait is over. This one stands, whatever has become of the transcript since it was shown.
		if s.verdict.State == "" || s.verdict.State == agent.Waiting && s.verdict.Wait != v.Wait {
			s.verdict = verdict{State: agent.Working, Since: s.entry.StatusUpdatedAt.time()}
		}
		return s.verdict
	}
	s.verdict = v
	return v
}

// read is unsure when the transcript has not caught up with the registry.
func (s *session) read(p *pass, homeDir string, t *transcript, newsSince time.Time) (v verdict, sure bool) {
	since := s.entry.StatusUpdatedAt.time()
	if due, ok := t.goesOn(since); ok && s.entry.Status.resting() && p.Within(turnGrace, due) {
		return verdict{State: agent.Working, Since: due}, true
	}
	switch s.entry.Status {
	case statusBusy:
		return s.atWork(t), true
	case statusWaiting:
		if s.entry.WaitingFor == forDialog {
			return s.atDialog(p, homeDir, t, newsSince)
		}
		return s.atPrompt(p, t)
	case statusIdle:
		return s.atRest(t, newsSince)
	case statusShell:
		v, sure = s.atRest(t, newsSince)
		return v.Noting("A background shell is still running"), sure
	case "":
		if p.Within(10*time.Second, s.entry.StartedAt.time()) {
			return verdict{State: agent.Unknown, Detail: "Starting"}, true
		}
		return verdict{State: agent.Unknown, Detail: "This session reports no status"}, true
	}
	return verdict{State: agent.Unknown, Since: since, Detail: "Claude Code reports " + strconv.Quote(string(s.entry.Status)) + ", which perch does not know"}, true
}

func (s *session) atWork(t *transcript) verdict {
	v := verdict{State: agent.Working, Since: s.entry.StatusUpdatedAt.time()}
	if len(t.pending) > 0 {
		v.Detail = t.pending[0].summary
	}
	return v
}

func (s *session) atRest(t *transcript, newsSince time.Time) (verdict, bool) {
	idle := verdict{State: agent.Idle, Since: s.entry.StatusUpdatedAt.time()}
	if t.ending == turnOpen || t.endedAt.Before(s.staleBefore) {
		return idle, false
	}
	if v, ok := t.outcome(); ok && !t.endedAt.Before(newsSince) {
		// With no sight of the turn, only its nearness shows that a reply is not the one before.
		return v, !s.busySince.IsZero() || idle.Since.Sub(t.endedAt) <= replyLead
	}
	return idle, true
}

func (s *session) waiting(need agent.Need, detail string) verdict {
	at := s.entry.StatusUpdatedAt
	return verdict{State: agent.Waiting, Need: need, Detail: detail, Since: at.time(), Wait: strconv.FormatInt(int64(at), 10)}
}

// atDialog tells a menu that the person opened from a dialog that the program raised; the registry calls both the same.
func (s *session) atDialog(p *pass, homeDir string, t *transcript, newsSince time.Time) (verdict, bool) {
	opened := s.entry.StatusUpdatedAt.time()
	midTurn := t.ending == turnOpen && !s.before.resting()
	atStart := opened.Sub(s.entry.StartedAt.time()) < offerWindow && !t.endedAt.After(s.entry.StartedAt.time())
	if (midTurn || atStart) && !typedCommand(homeDir, s.entry.SessionID, opened) {
		v := s.waiting(agent.NeedDialog, "A dialog needs an answer")
		if atStart {
			v.Detail = "A start-up dialog needs an answer"
		}
		// The record of a typed command trails the registry too.
		return v, p.Now.Sub(opened) >= flushGrace
	}
	if midTurn {
		return s.atWork(t), true
	}
	v, _ := s.atRest(t, newsSince)
	if v.State == agent.Failed {
		return v, true
	}
	return verdict{State: agent.Idle, Since: opened, Detail: "A menu is open"}, true
}
