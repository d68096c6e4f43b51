package opencode

import (
	"cmp"
	"fmt"
	"slices"

	"perch/core/agent"
	"perch/core/harness"
)

// process is a running OpenCode. It has one row, however many sessions it has worked in.
type process struct {
	harness.Process

	run *run
	// ambiguous is set when its run cannot be told from another's.
	ambiguous bool
	// sessions are in the order of its run's.
	sessions []*session
}

func (pr *process) hasRun() bool { return pr.run != nil }

func (pr *process) seeksRun() bool { return pr.run == nil && !isClient(pr.Args) && !pr.Contained }

// midTurn reports whether a person would not expect it to end now.
func (pr *process) midTurn() bool {
	return !pr.Args.Has("run") && (pr.Verdict.State == agent.Working || pr.Verdict.State == agent.Waiting)
}

// follow keeps up with the sessions of its run, and returns those that must be read again.
func (pr *process) follow(written bool) (due []*session) {
	if pr.run == nil {
		return nil
	}
	logged := pr.run.sessions
	if id := resumed(pr.Args); len(logged) == 0 && id != "" {
		logged = []*activity{{session: id}}
	}
	before := pr.sessions
	pr.sessions = nil
	for i, a := range logged {
		s := &session{}
		if known := slices.IndexFunc(before, func(s *session) bool { return s.session == a.session }); known >= 0 {
			s = before[known]
		}
		// The database tells of a new message a second sooner than the log.
		s.stale = s.stale || s.activity != *a || written && (!s.resting || i == len(logged)-1)
		s.activity = *a
		pr.sessions = append(pr.sessions, s)
		if s.stale {
			due = append(due, s)
		}
	}
	return due
}

func (pr *process) sight(p *harness.Pass, h *home) harness.Sighting {
	row := pr.Row()
	row.Local.Transcript = h.database()
	v := harness.Unknown(pr.doubt(p, h))
	var shown *session
	if v.Detail == "" {
		v, shown = pr.judge(p, h)
	}
	if pr.run != nil {
		row.Local.Version = pr.run.version
		row.Why = fmt.Sprintf("its log has %d sessions and %d requests", len(pr.run.sessions), len(pr.run.asks))
	}
	if shown != nil {
		row.SessionID = shown.session
		row.Title = shown.task()
		row.Why += "; " + shown.why()
	}
	pr.Settle(p, v).ApplyTo(&row)
	return row
}

// doubt says why its state cannot be known, if it cannot.
func (pr *process) doubt(p *harness.Pass, h *home) string {
	switch {
	case pr.Contained:
		return harness.Contained
	case isClient(pr.Args):
		return "It is attached to a server, and nothing says which session it shows"
	case pr.run == nil && pr.ambiguous:
		return "Another OpenCode started in this folder at the same time, and their records cannot be told apart"
	case !pr.run.understood() && p.Within(harness.StartGrace, pr.Started):
		return harness.Starting().Detail
	case !pr.run.understood():
		p.Problem("process %d writes nothing that perch knows to %s; check its version and --log-level", pr.PID, h.log.Path)
		return "It keeps no log that perch can read"
	case len(pr.sessions) > 0 && h.failing(p):
		p.Problem("cannot read %s: %v", h.database(), h.failure)
		return "Its database cannot be read"
	}
	return ""
}

// judge gives the state of the session that waits, else of one that works, else of the latest. A subagent's wait is its parent's.
func (pr *process) judge(p *harness.Pass, h *home) (harness.Verdict, *session) {
	verdict := harness.Verdict{State: agent.Idle}
	var shown *session
	var open []call
	for _, s := range pr.sessions {
		if !s.loaded {
			p.Unsettled = p.Unsettled || h.failure == nil
			continue
		}
		v := harness.Verdict{State: agent.Idle}
		if !s.looped.IsZero() && !h.takenOver(s) {
			v = s.judge(p, pr.Started.Add(-clockSlack))
		}
		s.resting = v.State != agent.Working
		if !s.resting {
			open = append(open, s.openCalls(pr.run.asks)...)
		}
		if !s.subagent && (verdict.State != agent.Working || v.State == agent.Working) {
			verdict = v
			shown = s
		}
	}
	if wait, found := pr.awaited(p, open); found {
		if !wait.session.subagent {
			shown = wait.session
		}
		return wait.verdict(open), cmp.Or(shown, wait.session)
	}
	return verdict, shown
}

// takenOver reports whether another process has worked in the session since.
func (h *home) takenOver(s *session) bool {
	return slices.ContainsFunc(h.processes, func(pr *process) bool {
		return slices.ContainsFunc(pr.sessions, func(o *session) bool { return o.session == s.session && o.looped.After(s.looped) })
	})
}
