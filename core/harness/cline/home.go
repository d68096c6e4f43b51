package cline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	logWindow = 16 << 20
	// searchDelay is how far a manifest may trail the database.
	searchDelay = 300 * time.Millisecond
	// startupTime is how long after its start a process may make its first session.
	startupTime = 20 * time.Second
)

// home follows the processes of one data folder. The first runs its own session and starts a hub, which runs those of the rest.
// A manifest has the pid of whichever runs it, so only the log tells the terminal.
type home struct {
	dir      string
	sessions []*session
	log      files.Tail
	logRead  bool
	// started holds the session that the log last gave each pid.
	started map[int]start
	// searched is when the manifests were, and changed when the database last did.
	searched, changed time.Time
}

type start struct {
	PID        int
	Time       time.Time
	Event      string
	Properties struct{ SessionID string }
}

type session struct {
	harness.Process
	// dir holds the files of its session. It is empty while that is not known.
	dir           string
	logged, doubt bool
	contents
	reading harness.Reread[contents]
	// read is the dir that the contents are from.
	read string
}

func newHome(dir string) harness.Home {
	return &home{dir: dir, log: files.Tail{Path: filepath.Join(dir, "logs", "cline.log")}, started: map[int]start{}}
}

// Observe implements harness.Home.
func (h *home) Observe(p *harness.Pass) (keep bool) {
	var ended []*session
	h.sessions, ended = harness.Track(p, h.sessions, func(pr harness.Process) *session {
		h.changed = p.Now
		return &session{Process: pr}
	})
	for _, s := range ended {
		if s.dir != "" && readManifest(s.dir).isUnderWay() {
			p.End(harness.ProcessID(s.Ref), harness.Vanished)
		}
	}
	h.followLog(p)
	h.search(p, harness.Without(h.sessions, func(s *session) bool { return s.logged || s.Contained }))
	for _, s := range h.sessions {
		s.follow(p)
		if !s.Headless || s.dir != "" {
			p.Sightings = append(p.Sightings, s.sight(p))
		}
	}
	return false
}

func (h *home) followLog(p *harness.Pass) {
	if p.Watch(h.log.Path) || !h.logRead {
		h.logRead = true
		// With no log, there are the manifests to go by.
		_ = h.log.Read(logWindow, func() {}, func(line []byte) {
			var r start
			if bytes.Contains(line, []byte(`"session.started"`)) && harness.Decode(line, &r) == nil && r.Event == "session.started" {
				h.started[r.PID] = r
			}
		})
	}
	for _, s := range h.sessions {
		r := h.started[s.OwnPID()]
		if r.Time.After(s.Started.Add(-harness.ClockSlack)) && filepath.IsLocal(r.Properties.SessionID) && !s.Contained {
			s.logged = true
			s.doubt = false
			s.dir = filepath.Join(h.dir, "sessions", r.Properties.SessionID)
		}
	}
}

// search is for those that the log does not name, as with telemetry off.
func (h *home) search(p *harness.Pass, seekers []*session) {
	if len(seekers) == 0 {
		return
	}
	if p.Watch(filepath.Join(h.dir, "db", "sessions.db-wal")) {
		h.changed = p.Now
	}
	if h.searched.After(h.changed.Add(searchDelay)) {
		return
	}
	h.searched = p.Now
	p.AgainBy(p.Now.Add(searchDelay))
	recent := recentManifests(filepath.Join(h.dir, "sessions"), seekers[0].Started)
	for _, s := range seekers {
		h.choose(s, recent, seekers)
	}
}

// recentManifests returns those of the sessions that are no subagent's and have been written since then, the oldest first.
func recentManifests(sessions string, since time.Time) (recent []manifest) {
	entries, _ := os.ReadDir(sessions) // there is none before the first message
	for _, entry := range entries {
		dir := filepath.Join(sessions, entry.Name())
		if info, err := os.Stat(fileIn(dir, manifestSuffix)); err == nil && info.ModTime().After(since) {
			recent = append(recent, readManifest(dir))
		}
	}
	slices.SortFunc(recent, func(a, b manifest) int { return a.written.Compare(b.written) })
	return recent
}

// choose gives it the latest session that it runs itself, or else that the hub runs in its folder if no other terminal could have that.
func (h *home) choose(s *session, recent []manifest, seekers []*session) {
	runsOwn := func(s *session) bool {
		return slices.ContainsFunc(recent, func(m manifest) bool { return m.PID == s.OwnPID() && m.written.After(s.Started) })
	}
	mayHave := func(s *session, m manifest) bool {
		if runsOwn(s) {
			return m.PID == s.OwnPID()
		}
		taken := slices.ContainsFunc(h.sessions, func(other *session) bool { return other.OwnPID() == m.PID || other.logged && other.dir == m.dir })
		isNew := m.StartedAt.After(s.Started) || filepath.Base(m.dir) == s.Args.Value("--id")
		return !taken && isNew && m.Interactive && m.Cwd == s.Abs(s.Args.Value("-c --cwd")) && m.written.After(s.Started)
	}
	// Each makes its first session as it starts, so that one is not of an older terminal's.
	isFirstOf := func(s *session, m manifest) bool { return mayHave(s, m) && m.StartedAt.Sub(s.Started) < startupTime }
	s.doubt = false
	for _, m := range recent {
		if !mayHave(s, m) {
			continue
		}
		rivals := harness.Without(seekers, func(other *session) bool { return other == s || !mayHave(other, m) })
		rivalsFirst := slices.ContainsFunc(rivals, func(other *session) bool { return isFirstOf(other, m) })
		if len(rivals) == 0 || isFirstOf(s, m) && !rivalsFirst {
			s.dir = m.dir
			s.doubt = false
		} else if isFirstOf(s, m) || !rivalsFirst {
			s.doubt = true
		}
	}
}

func (s *session) follow(p *harness.Pass) {
	if s.dir == "" {
		return
	}
	changed := p.Watch(s.dir, fileIn(s.dir, manifestSuffix), fileIn(s.dir, messagesSuffix)) || s.read != s.dir
	if s.read != s.dir {
		s.read = s.dir
		s.contents = contents{}
		s.reading = harness.Reread[contents]{}
	}
	dir := s.dir
	found, finished := s.reading.Run(p, changed, func() contents { return readContents(dir) })
	// Either file may be caught half written.
	if finished && (!errors.Is(found.err, errUnparsed) || s.manifest.Status == "") {
		s.contents = found
	}
}

func (s *session) sight(p *harness.Pass) harness.Sighting {
	s.Cwd = cmp.Or(s.manifest.Cwd, s.Cwd)
	row := s.Row()
	if s.dir != "" && !s.doubt {
		row.SessionID = filepath.Base(s.dir)
		row.Local.Transcript = fileIn(s.dir, messagesSuffix)
		row.Title = cmp.Or(harness.FirstLine(s.manifest.Metadata.Title), s.fold.FirstPrompt)
	}
	row.Why = fmt.Sprintf("its status is %.20q, and %s", s.manifest.Status, s.fold.Why())
	s.Settle(p, s.judge(p)).ApplyTo(&row)
	return row
}
