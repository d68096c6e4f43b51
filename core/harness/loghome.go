package harness

import (
	"cmp"
	"path/filepath"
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
	// Crashed is called once the process has ended, and reports whether it left with no goodbye.
	Crashed() bool
}

// DecodingFinder is a LogFinder whose decoders go by what it knows of the process too.
type DecodingFinder interface {
	Decode(path string) Decoder
}

// FoundLog is a session, or why there is none. What it leaves empty, a row takes from the process and the log.
type FoundLog struct {
	Path, SessionID string
	// Name is one that the person chose, and Title one that the program made.
	Name, Title, Cwd, Branch string
	// Doubt says why none of several can be told to be the one.
	Doubt string
	// Unready is set while the program has not said that it is past its start-up dialogs.
	Unready bool
}

// logHome is the Home of a program whose log tells its state.
type logHome struct {
	spec     Spec
	sessions []*logSession
}

type logSession struct {
	Process
	finder LogFinder
	found  FoundLog
	log    *Log[Decoder]
}

func (s *logSession) hasLog() bool { return s.found.Path != "" }

// Observe implements Home.
func (h *logHome) Observe(p *Pass) (keep bool) {
	var ended []*logSession
	h.sessions, ended = Track(p, h.sessions, func(pr Process) *logSession {
		s := &logSession{Process: pr, log: NewLog("", h.spec.Decode)}
		s.finder = h.spec.FindLog(&s.Process)
		return s
	})
	for _, s := range ended {
		if s.hasLog() && s.finder.Crashed() {
			p.End(ProcessID(s.Ref), Vanished)
		}
	}
	for _, s := range h.sessions {
		if !s.Contained {
			s.found = s.finder.Find(p)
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
	for _, s := range h.sessions {
		// An editor keeps its server running with no conversation.
		unused := s.App && !s.hasLog()
		if !unused && !IsStandIn(s, h.sessions, (*logSession).hasLog) {
			p.Sightings = append(p.Sightings, h.sight(p, s))
		}
	}
	return false
}

func (h *logHome) decoderOf(s *logSession) func(path string) Decoder {
	if finder, decodes := s.finder.(DecodingFinder); decodes {
		return finder.Decode
	}
	return h.spec.Decode
}

func (h *logHome) sight(p *Pass, s *logSession) Sighting {
	s.Cwd = cmp.Or(s.found.Cwd, s.Cwd)
	row := s.Row()
	row.SessionID = s.found.SessionID
	row.Branch = s.found.Branch
	row.Local.Transcript = s.log.Path
	if s.found.Name != "" {
		row.Name = s.found.Name
		row.Named = true
	} else {
		row.Title = cmp.Or(s.found.Title, s.log.FirstPrompt())
	}
	row.Why = s.log.Records.Folded().Why()
	s.log.Records.Folded().Report(&row)
	s.Settle(p, h.judge(p, s)).ApplyTo(&row)
	return row
}

func (h *logHome) judge(p *Pass, s *logSession) Verdict {
	switch {
	case s.Contained:
		return Unknown(Contained)
	case s.found.Doubt != "":
		return Unknown(s.found.Doubt)
	case !s.hasLog() && p.Within(StartGrace, s.Started):
		return Starting()
	case !s.hasLog():
		p.Problem("process %d keeps no session in %s; perch may not know this version", s.PID, s.Home)
		return Unknown("It keeps no session that perch can find")
	}
	if v, troubled := s.log.Trouble(p, h.spec.Title); troubled {
		return v
	}
	fold := s.log.Records.Folded()
	// Whatever is older than the process is no news: after a crash, its last request stays open for good.
	if fold.Touched.Before(s.Started) {
		if v, starting := h.spec.Startup(p, &s.Process); starting {
			return v
		}
		if s.found.Unready && !s.Headless && !s.Screen.Readable {
			return Unknown("It may be at a start-up dialog, and perch cannot read its screen")
		}
		return Verdict{State: agent.Idle, Since: s.Began()}
	}
	v := s.log.Records.Judge(p)
	grace := FollowGrace
	if s.App && v.State == agent.Waiting {
		grace = AppGrace
	}
	if (v.State == agent.Waiting || v.State == agent.Done) && p.Within(grace, v.Since) {
		p.Unsettled = true
		return fold.Working()
	}
	return v
}
