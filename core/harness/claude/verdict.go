package claude

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	// flushGrace is how long the transcript may trail the registry. An early Esc writes nothing, and takes this long to show.
	flushGrace = 500 * time.Millisecond
	// turnGrace is how long the registry may go on saying idle once the next turn is due.
	turnGrace = 3 * time.Second
	// offerWindow is how soon after a start a dialog is taken for the program's own offer.
	offerWindow = 2 * time.Second
)

// verdict is a state with all that goes with it.
type verdict struct {
	state  agent.State
	need   agent.Need
	detail string
	since  time.Time
	// wait tells this wait from the agent's others.
	wait string
	call agent.Call
	// inWords is set for a wait with no prompt.
	inWords  bool
	finished time.Time
	worked   time.Duration
}

func (v verdict) applyTo(s *harness.Sighting) {
	s.State, s.Need, s.Detail, s.Since, s.WaitID = v.state, v.need, v.detail, v.since, ""
	s.Local.Finished, s.Local.Worked = v.finished, v.worked
	s.Local.Call, s.Local.AsksInWords = v.call, v.inWords
	if v.state == agent.Waiting {
		s.WaitID = string(agent.NewID(string(s.ID), v.wait))
	}
}

func (v verdict) noting(note string) verdict {
	v.detail = strings.TrimSuffix(note+" · "+v.detail, " · ")
	return v
}

// judge gives a live session's state. Turns that ended before newsSince count as idle.
func (s *session) judge(p *pass, homeDir string, t *transcript, newsSince time.Time) verdict {
	v, sure := s.read(p, homeDir, t, newsSince)
	if !sure && p.within(flushGrace, s.entry.StatusUpdatedAt.time()) {
		// A file that does not exist yet gives no event.
		p.again(p.Now.Add(flushGrace / 20))
		p.Unsettled = true
		if s.verdict.state == "" || s.verdict.state == agent.Waiting {
			s.verdict = verdict{state: agent.Working, since: s.entry.StatusUpdatedAt.time()}
		}
		return s.verdict
	}
	s.verdict = v
	return v
}

// read is unsure when the transcript has not caught up with the registry.
func (s *session) read(p *pass, homeDir string, t *transcript, newsSince time.Time) (v verdict, sure bool) {
	since := s.entry.StatusUpdatedAt.time()
	if due, ok := t.goesOn(since); ok && s.entry.Status.resting() && p.within(turnGrace, due) {
		return verdict{state: agent.Working, since: due}, true
	}
	switch s.entry.Status {
	case statusBusy:
		return s.atWork(t), true
	case statusWaiting:
		if s.entry.WaitingFor == forDialog {
			return s.atDialog(p, homeDir, t, newsSince)
		}
		return s.atPrompt(t)
	case statusIdle:
		return s.atRest(t, newsSince)
	case statusShell:
		v, sure = s.atRest(t, newsSince)
		return v.noting("A background shell is still running"), sure
	case "":
		if p.within(10*time.Second, s.entry.StartedAt.time()) {
			return verdict{state: agent.Unknown, detail: "Starting"}, true
		}
		return verdict{state: agent.Unknown, detail: "This session reports no status"}, true
	}
	return verdict{state: agent.Unknown, since: since, detail: "Claude Code reports " + strconv.Quote(string(s.entry.Status)) + ", which perch does not know"}, true
}

func (s *session) atWork(t *transcript) verdict {
	v := verdict{state: agent.Working, since: s.entry.StatusUpdatedAt.time()}
	if len(t.pending) > 0 {
		v.detail = t.pending[0].summary
	}
	return v
}

func (s *session) atRest(t *transcript, newsSince time.Time) (verdict, bool) {
	idle := verdict{state: agent.Idle, since: s.entry.StatusUpdatedAt.time()}
	if t.ending == turnOpen || t.endedAt.Before(s.staleBefore) {
		return idle, false
	}
	if v, ok := t.outcome(); ok && !t.endedAt.Before(newsSince) {
		return v, true
	}
	return idle, true
}

func (s *session) waiting(need agent.Need, detail string) verdict {
	at := s.entry.StatusUpdatedAt
	return verdict{state: agent.Waiting, need: need, detail: detail, since: at.time(), wait: strconv.FormatInt(int64(at), 10)}
}

func (s *session) atPrompt(t *transcript) (verdict, bool) {
	v := s.waiting(agent.NeedApproval, "")
	switch s.entry.WaitingFor {
	case forPermission:
	case forInput:
		v.need = agent.NeedQuestion
	default:
		return s.waiting(agent.NeedDialog, string(s.entry.WaitingFor)), true
	}
	c, found := t.awaited()
	if !found {
		return v, false
	}
	v.detail, v.call = c.summary, agent.Call{ID: c.id, Text: c.whole, Command: c.command}
	if v.need == agent.NeedApproval {
		v.need = cmp.Or(c.need, v.need)
	}
	// Of two prompts in a row, the second can be up before the first one's result is on disk.
	if c.id == s.asked && s.askedAt != s.entry.StatusUpdatedAt {
		return v, false
	}
	s.asked, s.askedAt = c.id, s.entry.StatusUpdatedAt
	return v, true
}

// atDialog tells a menu that the person opened from a dialog that the program raised; the registry calls both the same.
func (s *session) atDialog(p *pass, homeDir string, t *transcript, newsSince time.Time) (verdict, bool) {
	opened := s.entry.StatusUpdatedAt.time()
	midTurn := t.ending == turnOpen && !s.before.resting()
	atStart := opened.Sub(s.entry.StartedAt.time()) < offerWindow && !t.endedAt.After(s.entry.StartedAt.time())
	if (midTurn || atStart) && !typedCommand(homeDir, s.entry.SessionID, opened) {
		v := s.waiting(agent.NeedDialog, "A dialog needs an answer")
		if atStart {
			v.detail = "A start-up dialog needs an answer"
		}
		// The record of a typed command trails the registry too.
		return v, p.Now.Sub(opened) >= flushGrace
	}
	if midTurn {
		return s.atWork(t), true
	}
	v, _ := s.atRest(t, newsSince)
	if v.state == agent.Failed {
		return v, true
	}
	return verdict{state: agent.Idle, since: opened, detail: "A menu is open"}, true
}
