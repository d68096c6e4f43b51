package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// relaunchGrace is how long a row stays as it was once the wrapper is alone: it is about to end, or to start another.
const relaunchGrace = time.Second

// home is one config folder, and the processes that use it.
type home struct {
	dir      string
	sessions []*session
	// projects is by working folder.
	projects map[string]*project
	// rows is the last report, by the process that each row follows.
	rows map[proc.Ref]row
}

type row struct {
	harness.Sighting
	// orphaned is when its wrapper was first seen alone.
	orphaned time.Time
}

func newHome(dir string) harness.Home { return &home{dir: dir} }

// Observe implements harness.Home.
func (h *home) Observe(p *harness.Pass) (keep bool) {
	h.sessions, _ = harness.Track(p, h.sessions, newSession)
	h.pair(p)
	rows := map[proc.Ref]row{}
	// The newest process under a leader is the one that does the work.
	for _, s := range slices.Backward(h.sessions) {
		leader := h.leaderOf(s)
		// An editor keeps its server running with no conversation.
		unused := s.App && s.chatID == "" && !s.doubtful
		if _, has := rows[leader.Ref]; !has && !unused {
			rows[leader.Ref] = h.rowOf(p, s, leader)
			p.Sightings = append(p.Sightings, rows[leader.Ref].Sighting)
		}
	}
	for leader, before := range h.rows {
		if _, stays := rows[leader]; !stays {
			h.explainEnd(p, before)
		}
	}
	h.rows = rows
	return false
}

func (h *home) explainEnd(p *harness.Pass, last row) {
	midTurn := last.State == agent.Working || last.State == agent.Waiting && last.Need != agent.NeedDialog
	switch {
	case h.withPID(last.PID) != nil:
		p.End(last.ID, harness.Moved)
	// It writes no goodbye, so only an end in the middle of a turn is known to be unplanned.
	case midTurn && last.Place.Kind != agent.PlaceHeadless:
		p.End(last.ID, harness.Vanished)
	}
}

func (h *home) withPID(pid int) *session {
	for _, s := range h.sessions {
		if s.PID == pid {
			return s
		}
	}
	return nil
}

// leaderOf returns the process that a row's id follows: the outermost wrapper, which outlasts a restart.
func (h *home) leaderOf(s *session) *session {
	if parent := h.withPID(s.Parent); parent != nil && parent.Wrapper {
		return h.leaderOf(parent)
	}
	return s
}

func (h *home) pair(p *harness.Pass) {
	members := map[string][]*session{}
	for _, s := range h.sessions {
		if s.Wrapper || s.Contained {
			continue
		}
		// With --worktree it moves to another folder as it starts.
		if s.chatID == "" && s.Args.Has("-w --worktree") {
			p.Watch(filepath.Join(h.dir, "projects.json"))
			cwd, _ := p.Table.Cwd(s.PID) // one that has ended stays where it was
			s.Cwd = cmp.Or(cwd, s.Cwd)
		}
		members[s.Cwd] = append(members[s.Cwd], s)
	}
	projects := make(map[string]*project, len(members))
	for cwd, sessions := range members {
		projects[cwd] = cmp.Or(h.projects[cwd], &project{home: h.dir, cwd: cwd})
		projects[cwd].refresh(p, sessions)
	}
	h.projects = projects
}

func (h *home) rowOf(p *harness.Pass, s, leader *session) row {
	if before, had := h.rows[leader.Ref]; had && s.Wrapper && before.PID != s.PID {
		before.orphaned = cmp.Or(before.orphaned, p.Now)
		if p.Within(relaunchGrace, before.orphaned) {
			return before
		}
	}
	sighting := s.Row()
	sighting.ID = harness.ProcessID(leader.Ref)
	sighting.Name = harness.Nameless(s.Harness, s.Cwd, leader.PID)
	sighting.Started = leader.Row().Started
	s.Settle(p, s.judge(p)).ApplyTo(&sighting)
	sighting.Title = s.log.FirstPrompt()
	sighting.SessionID = s.chatID
	if records := s.log.Records; !s.foreign.IsZero() && s.foreign.Equal(records.Began) {
		s.own.Report(&sighting)
	} else {
		records.Report(&sighting)
	}
	sighting.Local.Transcript = s.log.Path
	sighting.Why = fmt.Sprintf("%s; its title says %s", s.log.Records.Why(), titleSign(s.Title))
	return row{Sighting: sighting}
}
