package opencode

import (
	"cmp"
	"fmt"
	"slices"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// process is a running OpenCode. It has one row, however many sessions it has worked in.
type process struct {
	proc.Process
	role      role
	cwd       string
	contained bool

	run *run
	// ambiguous is set when its run cannot be told from another's.
	ambiguous bool
	// sessions are in the order of its run's.
	sessions []*session
	glance   glance
	// midTurn is set while a person would not expect it to end.
	midTurn bool
}

func (pr *process) seeksRun() bool { return pr.run == nil && pr.role.kind != client && !pr.contained }

// follow keeps up with the sessions of its run, and returns those that must be read again.
func (pr *process) follow(written bool) (due []*session) {
	if pr.run == nil {
		return nil
	}
	logged := pr.run.sessions
	if len(logged) == 0 && pr.role.session != "" {
		logged = []*activity{{session: pr.role.session}}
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
		if s.activity, pr.sessions = *a, append(pr.sessions, s); s.stale {
			due = append(due, s)
		}
	}
	return due
}

func (pr *process) sight(p *harness.Pass, h *home) harness.Sighting {
	s := harness.Sighting{Started: pr.Started, Agent: agent.Agent{
		ID: harness.ProcessID(pr.Ref), Harness: programName, Name: harness.Nameless(programName, pr.cwd, pr.PID), PID: pr.PID, Cwd: pr.cwd,
		Place: agent.Place{Kind: agent.PlaceTerminal}, Local: agent.Local{Start: pr.Start, Transcript: h.database()},
	}}
	if pr.role.kind == oneShot || pr.TTY == "" {
		s.Place.Kind = agent.PlaceHeadless
	}
	if pr.run != nil {
		s.Local.Version = pr.run.version
	}
	v := harness.Unknown(pr.doubt(p, h))
	if v.Detail == "" {
		var shown *session
		if v, shown = pr.judge(p, h); shown != nil {
			s.SessionID, s.Title = shown.session, shown.task()
		}
	}
	pr.midTurn = pr.role.kind == terminal && (v.State == agent.Working || v.State == agent.Waiting)
	v.ApplyTo(&s)
	return s
}

// doubt says why its state cannot be known, if it cannot.
func (pr *process) doubt(p *harness.Pass, h *home) string {
	switch {
	case pr.contained:
		return harness.Contained
	case pr.role.kind == client:
		return "It is attached to a server, and nothing says which session it shows"
	case pr.run == nil && pr.ambiguous:
		return "Another OpenCode started in this folder at the same time, and their records cannot be told apart"
	case !pr.run.understood() && p.Within(startGrace, pr.Started):
		return "Starting"
	case !pr.run.understood():
		p.Problems = append(p.Problems, fmt.Sprintf("process %d writes nothing that perch knows to %s; check its version and --log-level", pr.PID, h.log.Path))
		return "It keeps no log that perch can read"
	case len(pr.sessions) > 0 && h.failing(p):
		if problem := fmt.Sprintf("cannot read %s: %v", h.database(), h.failure); !slices.Contains(p.Problems, problem) {
			p.Problems = append(p.Problems, problem)
		}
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
		if s.resting = v.State != agent.Working; !s.resting {
			open = append(open, s.openCalls(pr.run.asks)...)
		}
		if !s.subagent && (verdict.State != agent.Working || v.State == agent.Working) {
			verdict, shown = v, s
		}
	}
	if wait, found := pr.glance.awaited(p, pr.Ref, open); found {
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
