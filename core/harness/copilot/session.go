package copilot

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	firstWindow, widestWindow = 256 << 10, 16 << 20
	// followGrace is how soon a rule answers a request, or a queued message follows a reply.
	followGrace = 200 * time.Millisecond
	// stepGrace is how long the next step of a turn may take to begin.
	stepGrace = 10 * time.Second
)

// session is one folder under session-state.
type session struct {
	id, home, dir string
	read          bool
	workspace     workspace
	events        files.Tail
	failure       error
	history       history
	// resumed is when the last turn began by the program's list of open sessions, as of the last rewrite of the events.
	resumed time.Time
}

func newSession(home, id string) *session {
	dir := filepath.Join(home, "session-state", id)
	return &session{id: id, home: home, dir: dir, events: files.Tail{Path: filepath.Join(dir, "events.jsonl")}}
}

func (s *session) refresh(p *harness.Pass) {
	described := filepath.Join(s.dir, "workspace.yaml")
	p.Paths = append(p.Paths, s.dir, described, s.events.Path)
	if !s.read || p.Changed[described] || p.Changed[s.dir] {
		if w := readWorkspace(described); w.cwd != "" {
			s.workspace = w
		}
	}
	if s.read && !p.Changed[s.events.Path] && !p.Changed[s.dir] {
		return
	}
	s.read = true
	for window := int64(firstWindow); ; window *= 8 {
		restarted := false
		s.failure = s.events.Read(window, func() { s.history, restarted = history{}, true }, s.history.take)
		if restarted {
			s.resumed = workingSince(s.home, s.id)
		}
		if !restarted || !s.events.Skipped || !s.history.began.IsZero() || window >= widestWindow {
			return
		}
		s.events.Rewind()
	}
}

// judge passes over whatever is older than the process: after a crash, its last request stays open for good.
func (s *session) judge(p *harness.Pass, born time.Time) (v harness.Verdict, prompted bool) {
	s.refresh(p)
	h := &s.history
	switch {
	case s.failure != nil && !errors.Is(s.failure, fs.ErrNotExist):
		p.Problems = append(p.Problems, "cannot read a session's events: "+s.failure.Error())
		return harness.Unknown("Its events cannot be read"), true
	case h.foreign():
		p.Problems = append(p.Problems, fmt.Sprintf("%s is in a form that perch does not know; a newer perch may", s.events.Path))
		return harness.Unknown("This version of Copilot CLI keeps records that perch does not know"), true
	case h.at.Before(born):
		return harness.Verdict{State: agent.Idle, Since: born.Truncate(time.Second)}, false
	}
	working := harness.Verdict{State: agent.Working, Since: h.began}
	if len(h.calls) > 0 {
		working.Detail = h.calls[0].summary
	}
	if len(h.waits) > 0 {
		v = h.asking()
	} else {
		v = s.outcome(p, working)
	}
	if (v.State == agent.Waiting || v.State == agent.Done) && p.Within(followGrace, v.Since) {
		p.Unsettled = true
		return working, true
	}
	return v, true
}

func (s *session) outcome(p *harness.Pass, working harness.Verdict) harness.Verdict {
	h := &s.history
	switch {
	case h.phase == midStep, h.phase == betweenSteps && p.Within(stepGrace, h.at):
		return working
	case h.phase == betweenSteps:
		return harness.Verdict{State: agent.Unknown, Detail: "Its turn has stopped with no reply", Since: h.at}
	case s.resumed.After(h.at):
		// An interrupt before any output takes the turn out of the events, which then end with the turn before.
		return harness.Verdict{State: agent.Idle, Since: s.resumed}
	}
	return h.outcome
}
