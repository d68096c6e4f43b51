package cline

import (
	"bytes"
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
)

// session is one process. The first runs its own session and starts a hub, which runs those of the rest.
// A manifest has the pid of whichever runs it, so only the log tells the terminal.
type session struct {
	*harness.Process
	log    files.Tail
	logged bool
	found  harness.FoundLog
	// searched is when the manifests were, and changed when the database last did.
	searched, changed time.Time
}

var _ harness.JudgingFinder = (*session)(nil)

func newSession(pr *harness.Process) harness.LogFinder {
	return &session{Process: pr, log: files.Tail{Path: filepath.Join(pr.Home, "logs", "cline.log")}}
}

// Find implements harness.LogFinder.
func (s *session) Find(p *harness.Pass) harness.FoundLog {
	if p.Watch(s.log.Path) || !s.log.Begun() {
		_ = s.log.Read(logWindow, func() {}, s.takeLogged) // with no log, there are the manifests to go by
	}
	if !s.logged && (p.Watch(filepath.Join(s.Home, "db", "sessions.db-wal")) || s.changed.IsZero()) {
		s.changed = p.Now
	}
	if !s.logged && !s.searched.After(s.changed.Add(searchDelay)) {
		s.searched = p.Now
		p.AgainBy(p.Now.Add(searchDelay))
		s.found = s.search(p)
	}
	s.found.Unconfirmed = s.Headless
	return s.found
}

func (s *session) takeLogged(line []byte) {
	var r struct {
		PID        int
		Time       time.Time
		Event      string
		Properties struct{ SessionID string }
	}
	if !bytes.Contains(line, []byte(`"session.started"`)) || harness.Decode(line, &r) != nil || r.Event != "session.started" {
		return
	}
	if r.PID == s.OwnPID() && r.Time.After(s.Started.Add(-harness.ClockSlack)) && filepath.IsLocal(r.Properties.SessionID) {
		s.logged = true
		s.found = harness.FoundLog{Path: fileIn(filepath.Join(s.Home, "sessions", r.Properties.SessionID), messagesSuffix)}
	}
}

// search finds the latest session that it runs itself, or else those that the hub runs in its folder.
// It is for one that the log does not name, as under an editor or with telemetry off.
func (s *session) search(p *harness.Pass) (found harness.FoundLog) {
	for _, path := range harness.RecentFiles(filepath.Join(s.Home, "sessions"), "*/*"+manifestSuffix, s.Started, 0) {
		dir := filepath.Dir(path)
		if path != fileIn(dir, manifestSuffix) {
			continue
		}
		m := readManifest(dir)
		if m.PID == s.OwnPID() {
			return harness.FoundLog{Path: fileIn(dir, messagesSuffix)}
		}
		inHub := !slices.ContainsFunc(p.Running, func(other harness.Process) bool { return other.OwnPID() == m.PID })
		isNew := m.StartedAt.After(s.Started) || filepath.Base(dir) == s.Args.Value("--id")
		if inHub && isNew && m.Interactive && m.Cwd == s.Abs(s.Args.Value("-c --cwd")) {
			found.Among = append(found.Among, fileIn(dir, messagesSuffix))
		}
	}
	return found
}
