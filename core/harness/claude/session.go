package claude

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// session is a registry entry, its process, and what has been seen of it over time.
type session struct {
	document
	entry   entry
	process proc.Process
	alive   bool
	// launcher is the agent whose tool started it, by its environment.
	launcher int

	transcript *transcript
	// before is the last status that was not a wait.
	before status
	// busySince is when the latest turn that was seen to begin did so.
	busySince time.Time
	// restedAt is when it was last seen to come to rest. What ended before staleBefore is not the latest turn's.
	restedAt, staleBefore time.Time
	// asked is the call that the latest wait was about, and that wait's time.
	asked   string
	askedAt millis
	// verdict stands while the next one waits for the transcript.
	verdict verdict
}

func newSession(path string) *session { return &session{document: document{path: path}} }

func (s *session) refresh(p *pass) {
	p.Paths = append(p.Paths, s.path)
	if s.due() || p.Changed[s.path] || slices.Contains(p.Exited, s.process.Ref) {
		load(&s.document, p, &s.entry)
		s.findProcess(p.table)
		if s.entry.Status == statusBusy && s.before != statusBusy {
			s.busySince = s.entry.StatusUpdatedAt.time()
			// Busy can be stamped after a quick reply, so it is the rest before it that parts the turns.
			s.staleBefore = cmp.Or(s.restedAt, s.busySince.Add(-turnGrace))
		}
		// What lies ahead of the latest status was stamped before the clock was set back.
		if s.staleBefore.After(s.entry.StatusUpdatedAt.time()) {
			s.staleBefore = s.entry.StatusUpdatedAt.time().Add(-turnGrace)
		}
		if s.entry.Status.resting() {
			s.restedAt = s.entry.StatusUpdatedAt.time()
		}
		if s.entry.Status != statusWaiting {
			s.before = s.entry.Status
		}
	}
	if s.alive {
		p.Processes = append(p.Processes, s.process.Ref)
	}
}

func (s *session) findProcess(table proc.Table) {
	info, statErr := os.Stat(s.path)
	if errors.Is(statErr, fs.ErrNotExist) {
		// The file has just been removed: a clean exit.
		s.alive, s.process = false, proc.Process{}
		return
	}
	if statErr != nil {
		_, err := proc.Find(table, s.process.Ref)
		s.alive = s.alive && !errors.Is(err, proc.ErrGone)
		return
	}
	pid, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(s.path), ".json"))
	found, err := table.Get(pid)
	if err != nil && !errors.Is(err, proc.ErrGone) {
		return
	}
	if s.alive = err == nil && found.Mine && s.entry.describes(found, info.ModTime()); !s.alive {
		return
	}
	if found.Ref != s.process.Ref {
		*s = session{document: s.document, entry: s.entry, alive: true, launcher: launcherOf(table, found)}
	}
	s.process = found
}

func (s *session) sight(p *pass, homeDir string) harness.Sighting {
	s.transcript = s.transcript.follow(p, homeDir, s.entry.Cwd, s.entry.SessionID, s.stirring(p))
	sighting := harness.Sighting{
		Agent: agent.Agent{
			ID: processID(s.process.Ref), Harness: programName,
			Name: s.entry.Name, Named: s.entry.NameSource == "user", Title: s.transcript.title(),
			PID: s.process.PID, SessionID: s.entry.SessionID, Cwd: s.entry.Cwd, Branch: s.transcript.branch,
			Place: agent.Place{Kind: s.entry.place()}, Local: agent.Local{Start: s.process.Start, Transcript: s.transcript.tail.Path, Version: s.entry.Version},
		},
		Started: s.process.Started, Launcher: s.launcher,
	}
	// The process's own start time can be unknown, or wrong after a step of the clock.
	if at := s.entry.StartedAt.time(); !at.IsZero() && (sighting.Started.IsZero() || at.Before(sighting.Started)) {
		sighting.Started = at
	}
	if !s.understood {
		sighting.Cwd, _ = p.table.Cwd(s.process.PID)
		sighting.Name = harness.Nameless(programName, sighting.Cwd, s.process.PID)
	}
	// A resumed conversation's last turn is no news.
	newsSince := s.entry.StartedAt.time()
	if !s.busySince.IsZero() && s.busySince.Before(newsSince) {
		newsSince = s.busySince.Add(-turnGrace) // the clock was set back
	}
	s.judge(p, homeDir, s.transcript, newsSince).ApplyTo(&sighting)
	return sighting
}

// stirring reports whether the status has just changed, when a first transcript may be about to appear.
func (s *session) stirring(p *pass) bool {
	return p.Changed[s.path] || p.Now.Sub(s.entry.StatusUpdatedAt.time()) <= 2*flushGrace
}
