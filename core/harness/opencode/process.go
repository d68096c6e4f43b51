package opencode

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// process is a running OpenCode. It has one row, however many sessions it has worked in.
type process struct {
	harness.Process

	run *run
	// db is set once it has a run.
	db *database
	// ambiguous is set when its run cannot be told from another's.
	ambiguous bool
	// sessions are in the order of its run's.
	sessions []*session
	// shownCall is the last whose prompt was on the screen before it was in the log, and shownAt is from when.
	shownCall string
	shownAt   time.Time
}

func (pr *process) hasRun() bool { return pr.run != nil }

// seeksRun stays true of a run that has nothing of use. Kilo 7.7 logs its start under one id, and its sessions under another.
func (pr *process) seeksRun() bool {
	return !pr.run.understood() && !isClient(pr.Args) && !pr.Contained
}

// midTurn reports whether a person would not expect it to end now.
func (pr *process) midTurn() bool {
	return !pr.Args.Has("run") && (pr.Verdict.State == agent.Working || pr.Verdict.State == agent.Waiting)
}

// follow keeps up with the sessions of its run, and returns those that must be read again.
func (pr *process) follow(written bool) (due []*session) {
	logged := pr.run.sessions
	if id := resumed(pr.Args); len(logged) == 0 && id != "" {
		logged = []*activity{{session: id}}
	}
	before := pr.sessions
	pr.sessions = nil
	for i, a := range logged {
		s := &session{born: pr.Started.Add(-clockSlack)}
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
	row.Local.Transcript = h.usualDatabase()
	if pr.db != nil {
		row.Local.Transcript = pr.db.path
	}
	if servesEditor(pr.Args) {
		row.Place.Kind = agent.PlaceApp
		row.Local.Server = true
	}
	v := harness.Unknown(pr.doubt(p, h))
	var shown *session
	switch v.Detail {
	case harness.StillStarting:
		v = harness.Starting()
	case "":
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
		if shown.work != nil {
			shown.work.Report(&row)
		}
		row.Usage = shown.usage
		// An editor starts its server anywhere, and names a folder for each session.
		if servesEditor(pr.Args) && shown.directory != "" {
			row.Cwd = shown.directory
			row.Name = harness.Nameless(pr.Harness, row.Cwd, pr.PID)
		}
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
		return "Another " + h.title + " started in this folder at the same time, and their records cannot be told apart"
	case !pr.run.understood() && !logsNothing(pr.Args) && p.Within(harness.StartGrace, pr.Started):
		return harness.StillStarting
	case !pr.run.understood():
		p.Problem("process %d writes nothing that perch knows to %s; check its version and --log-level", pr.PID, h.log.Path)
		return "It keeps no log that perch can read"
	case len(pr.sessions) > 0 && pr.db.failing(p):
		p.Problem("cannot read %s: %v", pr.db.path, pr.db.failure)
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
			p.Unsettled = p.Unsettled || pr.db.failure == nil
			continue
		}
		v := pr.judgeOwn(p, h, s)
		s.resting = v.State != agent.Working
		if !s.resting {
			open = append(open, s.openCalls(pr.run.asks, h.variant)...)
		}
		if !s.subagent && urgency(v) >= urgency(verdict) {
			verdict = v
			shown = s
		}
	}
	wait, how := pr.awaited(p, open)
	if how == notAsking {
		return verdict, shown
	}
	if shown == nil || !wait.session.subagent {
		shown = wait.session
	}
	if how == mayBeAsking {
		return harness.Unknown(wait.summary()).Noting("It asked for approval, and keeps no record of the answer"), shown
	}
	return wait.verdict(open), shown
}

// urgency orders the sessions of one process. Of equals, its row shows the latest.
func urgency(v harness.Verdict) int {
	return slices.Index([]agent.State{agent.Working, agent.Waiting}, v.State)
}

// judgeOwn gives the state of a session as far as it is this process's doing. Any other may have the session open too,
// and only the log tells which of them runs a turn.
func (pr *process) judgeOwn(p *harness.Pass, h *home, s *session) harness.Verdict {
	rest := cmp.Or(s.rest, harness.Verdict{State: agent.Idle})
	if s.looped.IsZero() || s.takenOver {
		return rest
	}
	unclaimed := s.prompted.After(s.looped) || s.step.Time.Completed != 0 && s.queued.Time.Created.Time().After(s.looped)
	if unclaimed && s.rest.State != "" && h.hasNeighbour(pr, s) {
		return rest
	}
	if h.asksAfterPlan && !pr.Args.Has("run acp") {
		if v, asks := s.planFollowUp(p); asks {
			return v
		}
	}
	v := s.judge(p, h.variant)
	ended := v.State == agent.Done || v.State == agent.Failed
	switch {
	case ended && unclaimed && p.Within(stepGrace, s.prompted):
		p.Unsettled = p.Unsettled || p.Within(logLag, s.prompted)
		return harness.Verdict{State: agent.Working, Since: s.began}
	// After /undo, the next message uncovers an older reply for a moment.
	case ended && (unclaimed || s.rest.State == agent.Idle && s.restLoop.Equal(s.looped) && !s.prompted.After(s.restPrompt)):
		return rest
	case v.State == agent.Done, v.State == agent.Idle:
		v = cmp.Or(pr.awaitsItself(p, s), v)
	}
	if !unclaimed || v.State == agent.Idle {
		s.rest = harness.Verdict{}
		if v.State != agent.Working && v.State != agent.Waiting {
			s.rest = v
			s.restLoop = s.looped
			s.restPrompt = s.prompted
		}
	}
	return v
}

// hasNeighbour reports whether another process is likely to have that session open.
func (h *home) hasNeighbour(pr *process, s *session) bool {
	return slices.ContainsFunc(h.processes, func(other *process) bool {
		near := other.Cwd == pr.Cwd || resumed(other.Args) == s.session || servesEditor(other.Args)
		return other != pr && near && !isClient(other.Args) && !harness.IsStandIn(other, h.processes, (*process).hasRun)
	})
}
