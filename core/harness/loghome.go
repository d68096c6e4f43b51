package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"perch/core/agent"
)

// FollowGrace delays a wait or a finish, in case a rule answers the request or a queued message follows the reply.
const FollowGrace = 200 * time.Millisecond

// AppGrace delays a wait in an editor, which may be a script that answers by itself.
const AppGrace = 2 * time.Second

// LogFinder leads from one process to the log of the session that it shows.
type LogFinder interface {
	// Find is called in every pass, and has watched whatever could change its answer.
	Find(p *Pass) FoundLog
}

// CrashFinder is a LogFinder whose program says goodbye. Any other has crashed if it left a turn under way.
type CrashFinder interface {
	// Crashed is called once the process has ended, and reports whether it left with no goodbye.
	Crashed() bool
}

// DecodingFinder is a LogFinder whose decoders go by what it knows of the process too.
type DecodingFinder interface {
	Decode(path string) Decoder
}

// JudgingFinder is a LogFinder whose program's terminal tells what its records do not.
type JudgingFinder interface {
	// Judge is given the records that Spec.Decode made. They are empty while there is no log, and may be older than the process.
	Judge(p *Pass, records Decoder) Verdict
}

// FoundLog is a session, or why there is none. What it leaves empty, a row takes from the process and the log.
type FoundLog struct {
	Path, SessionID string
	// Among takes the place of Path where no file names the process. The kit tells which of these logs is its own.
	Among []string
	// Cleared is when it last showed a new, empty session. Of Among, a log with no later record is no longer its own.
	Cleared time.Time
	// Name is one that the person chose, and Title one that the program made.
	Name, Title, Cwd, Branch string
	// Doubt says why none of several can be told to be the one.
	Doubt string
	// Unready is set while the program has not said that it is past its start-up dialogs.
	Unready bool
	// Unconfirmed is set for a process that has a row only once it has a log.
	Unconfirmed bool
}

// logHome is the Home of a program whose log tells its state.
type logHome struct {
	spec     Spec
	sessions []*logSession
	pairing  pairing
}

type logSession struct {
	Process
	finder LogFinder
	found  FoundLog
	log    *Log[Decoder]
	// worker is set on the process that a row follows. It is the last of its run that had a log.
	worker *logSession
	// resumed is the log from before its start that its screen has shown.
	resumed *candidate
}

func (s *logSession) hasLog() bool { return s.log.Path != "" }

// Observe implements Home.
func (h *logHome) Observe(p *Pass) (keep bool) {
	var ended []*logSession
	h.sessions, ended = Track(p, h.sessions, func(pr Process) *logSession {
		s := &logSession{Process: pr, log: NewLog("", h.spec.Decode)}
		s.finder = h.spec.FindLog(&s.Process)
		return s
	})
	for _, s := range ended {
		if s.worker != nil && s.worker.crashed(p) {
			p.End(ProcessID(s.Ref), Vanished)
		}
	}
	var workers []*logSession
	for _, s := range h.sessions {
		h.find(p, s)
		// The newest of a run does the work, unless it is only a tool between its fork and its exec.
		at := slices.IndexFunc(workers, func(other *logSession) bool { return h.leaderOf(other) == h.leaderOf(s) })
		if at < 0 {
			workers = append(workers, s)
		} else if !workers[at].hasLog() {
			workers[at] = s
		}
	}
	h.pairing.pair(p, workers, h.spec.Decode)
	for _, s := range workers {
		if s.hasLog() {
			h.leaderOf(s).worker = s
		}
		// An editor keeps its server running with no conversation.
		unused := (s.App || s.found.Unconfirmed) && !s.hasLog() && s.found.Doubt == ""
		if !unused && !IsStandIn(s, workers, (*logSession).hasLog) {
			p.Sightings = append(p.Sightings, h.sight(p, s))
		}
	}
	return false
}

// leaderOf returns the process that a row's id follows, which is the first of its run.
func (h *logHome) leaderOf(s *logSession) *logSession {
	for _, other := range h.sessions {
		if h.spec.Relaunches && other.PID == s.Parent && other.Headless == s.Headless && other.App == s.App {
			return h.leaderOf(other)
		}
	}
	return s
}

func (h *logHome) find(p *Pass, s *logSession) {
	if !s.Contained {
		s.found = s.finder.Find(p)
	}
	if len(s.found.Among) > 0 {
		return
	}
	if s.found.Path != s.log.Path {
		s.log = NewLog(s.found.Path, h.decoderOf(s))
	}
	// The folder tells at once of a log that is new, or is written anew.
	if s.hasLog() && p.Watch(filepath.Dir(s.log.Path)) {
		s.log.Touch()
	}
	s.log.Follow(p)
}

func (h *logHome) decoderOf(s *logSession) func(path string) Decoder {
	if finder, decodes := s.finder.(DecodingFinder); decodes {
		return finder.Decode
	}
	return h.spec.Decode
}

func (s *logSession) crashed(p *Pass) bool {
	if finder, tells := s.finder.(CrashFinder); tells {
		return finder.Crashed()
	}
	busy := s.Verdict.State == agent.Working || s.Verdict.State == agent.Waiting
	if !busy || !s.hasLog() || s.Headless && !s.App {
		return false
	}
	// It may have ended its turn as it quit.
	s.log.Touch()
	s.log.Follow(p)
	return s.log.Records.Folded().Stage == MidTurn && s.log.Records.Judge(p).Pending.On == ""
}

func (h *logHome) sight(p *Pass, s *logSession) Sighting {
	fold, opening, leader := s.log.Records.Folded(), s.log.Opening.Folded(), h.leaderOf(s)
	s.Cwd = cmp.Or(s.found.Cwd, opening.Header.Cwd, s.Cwd)
	row := s.Row()
	row.ID = ProcessID(leader.Ref)
	row.Name = Nameless(s.Harness, s.Cwd, leader.PID)
	row.Started = leader.Row().Started
	row.SessionID = cmp.Or(s.found.SessionID, opening.Header.ID)
	row.Branch = s.found.Branch
	row.Local.Transcript = s.log.Path
	if name := cmp.Or(s.found.Name, fold.Name, opening.Name); name != "" {
		row.Name = name
		row.Named = true
	} else {
		row.Title = cmp.Or(s.found.Title, opening.Header.Title, s.log.FirstPrompt())
	}
	row.Why = fold.Why()
	fold.Report(&row)
	if row.Named {
		row.Request = cmp.Or(row.Request, s.log.FirstPrompt())
	}
	p.AddQuotas(fold.Quotas)
	s.Settle(p, h.judge(p, s)).ApplyTo(&row)
	return row
}

func (h *logHome) judge(p *Pass, s *logSession) Verdict {
	if s.found.Doubt != "" {
		return Unknown(s.found.Doubt)
	}
	if v, troubled := s.log.Trouble(p, h.spec.Title); troubled {
		return v
	}
	var v Verdict
	finder, judges := s.finder.(JudgingFinder)
	if judges {
		v = finder.Judge(p, s.log.Records)
	} else if !s.Contained {
		v = h.byRecords(p, s)
	}
	if s.Contained && v.State != agent.Working && v.State != agent.Waiting {
		return Unknown(Contained)
	}
	// A wait that a terminal shows needs no grace.
	early := !v.Finished.IsZero() && p.Within(FollowGrace, v.Since)
	if v.State == agent.Waiting && s.App {
		early = p.Within(AppGrace, v.Since)
	} else if v.State == agent.Waiting && !judges {
		early = p.Within(FollowGrace, v.Since)
	}
	if early {
		p.Unsettled = true
		return s.log.Records.Folded().Working()
	}
	return v
}

func (h *logHome) byRecords(p *Pass, s *logSession) Verdict {
	switch {
	case !s.hasLog() && p.Within(StartGrace, s.Started):
		return Starting()
	case !s.hasLog():
		p.Problem("process %d keeps no session in %s; perch may not know this version", s.PID, s.Home)
		return Unknown(NoSession)
	// Whatever is older than the process is no news: after a crash, its last request stays open for good.
	case !s.log.Records.Folded().Touched.Before(s.Started):
		return s.log.Records.Judge(p)
	}
	if v, starting := h.spec.Startup(p, &s.Process); starting {
		return v
	}
	if s.found.Unready && !s.Headless && !s.Screen.Readable {
		return Unknown("It may be at a start-up dialog, and perch cannot read its screen")
	}
	return s.Unprompted()
}
