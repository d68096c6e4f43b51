// Package gemini watches Gemini CLI. Its chat files say when a turn begins and how it ends; only its title says that it is blocked.
package gemini

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// programName is the harness of Gemini CLI's rows.
const programName = "gemini"

// relaunchGrace is how long a row stays as it was once the wrapper is alone: it is about to end, or to start another.
const relaunchGrace = time.Second

// observer implements harness.Observer.
type observer struct {
	table    proc.Table
	userHome string
	sessions map[proc.Ref]*session
	projects map[place]*project
	// rows is the last report, by the process that each row follows.
	rows map[proc.Ref]row
}

type place struct{ home, cwd string }

type row struct {
	harness.Sighting
	// orphaned is when its wrapper was first seen alone.
	orphaned time.Time
}

// newObserver returns an observer that watches nothing until Gemini CLI runs.
func newObserver(table proc.Table, userHome string) *observer {
	return &observer{table: table, userHome: userHome, sessions: map[proc.Ref]*session{}}
}

// Name implements harness.Observer.
func (*observer) Name() string { return programName }

// Claims implements harness.Observer.
func (*observer) Claims(p proc.Process) bool { return mayBeGemini(p) }

// Observe implements harness.Observer.
func (o *observer) Observe(news harness.News) harness.Report {
	p := &harness.Pass{News: news}
	for _, ref := range news.Exited {
		delete(o.sessions, ref)
	}
	for _, started := range news.Started {
		o.notice(started)
	}
	all := slices.SortedFunc(maps.Values(o.sessions), func(a, b *session) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.PID, b.PID))
	})
	o.pair(p, all)

	rows := map[proc.Ref]row{}
	for _, s := range slices.Backward(all) {
		p.Processes = append(p.Processes, s.Ref)
		leader := o.leaderOf(s)
		if _, has := rows[leader.Ref]; !has {
			rows[leader.Ref] = o.rowOf(p, s, leader)
			p.Sightings = append(p.Sightings, rows[leader.Ref].Sighting)
		}
	}
	p.Endings = map[agent.ID]harness.Ending{}
	for leader, before := range o.rows {
		if _, stays := rows[leader]; stays {
			continue
		}
		// It writes no goodbye, so only an end in the middle of a turn is known to be unplanned.
		if o.sessions[proc.Ref{PID: before.PID, Start: before.Local.Start}] != nil {
			p.Endings[before.ID] = harness.Moved
		} else if before.Place.Kind != agent.PlaceHeadless && (before.State == agent.Working || before.State == agent.Waiting && before.Need != agent.NeedDialog) {
			p.Endings[before.ID] = harness.Vanished
		}
	}
	o.rows = rows
	return p.Report
}

func (o *observer) notice(started proc.Process) {
	pr := identify(o.table, started, o.userHome)
	// Between its fork and its exec, a session's child looks like the session.
	if parent := o.withPID(started.Parent); pr == nil || parent != nil && parent.wrapper == pr.wrapper {
		delete(o.sessions, started.Ref)
	} else if o.sessions[started.Ref] == nil {
		o.sessions[started.Ref] = &session{process: *pr}
	}
}

func (o *observer) withPID(pid int) *session {
	for _, s := range o.sessions {
		if s.PID == pid {
			return s
		}
	}
	return nil
}

// leaderOf returns the process that a row's id follows: the wrapper, which outlasts a restart.
func (o *observer) leaderOf(s *session) *session {
	if parent := o.withPID(s.Parent); parent != nil && parent.wrapper {
		return parent
	}
	return s
}

func (o *observer) pair(p *harness.Pass, all []*session) {
	members := map[place][]*session{}
	for _, s := range all {
		if at := (place{s.home, s.cwd}); !s.wrapper && !s.contained {
			members[at] = append(members[at], s)
		}
	}
	projects := make(map[place]*project, len(members))
	for at, sessions := range members {
		projects[at] = cmp.Or(o.projects[at], &project{home: at.home, cwd: at.cwd})
		projects[at].refresh(p, sessions)
	}
	o.projects = projects
}

func (o *observer) rowOf(p *harness.Pass, s, leader *session) row {
	if before, had := o.rows[s.Ref]; had && s.wrapper && before.PID != s.PID {
		if before.orphaned = cmp.Or(before.orphaned, p.Now); p.Within(relaunchGrace, before.orphaned) {
			return before
		}
	}
	sighting := harness.Sighting{
		Agent: agent.Agent{
			ID: harness.ProcessID(leader.Ref), Harness: programName, Name: harness.Nameless(programName, s.cwd, leader.PID), PID: s.PID, Cwd: s.cwd,
			Place: agent.Place{Kind: agent.PlaceTerminal},
		},
		Started: leader.Started,
	}
	if s.headless {
		sighting.Place.Kind = agent.PlaceHeadless
	}
	s.judge(p).ApplyTo(&sighting)
	sighting.Title, sighting.SessionID = s.chat.title, s.chatID
	sighting.Local.Start, sighting.Local.Transcript, sighting.Local.Version = s.Start, s.chat.tail.Path, s.version
	return row{Sighting: sighting}
}
