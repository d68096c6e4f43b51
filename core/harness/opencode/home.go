package opencode

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const (
	// readPause spaces the reads of a busy database. One more follows the last write, which shows in the file before it counts.
	readPause = 300 * time.Millisecond
	// readLimit is the longest that the watch loop waits for the database.
	readLimit = 500 * time.Millisecond
	// failureGrace is how long reads may fail before that is a problem.
	failureGrace = 3 * time.Second
)

// home is one data folder, and the processes that use it.
type home struct {
	dir       string
	processes []*process
	log       logFile

	journal         fs.FileInfo
	written, readAt time.Time
	failure         error
	failingSince    time.Time
}

func newHome(dir string) *home {
	return &home{dir: dir, log: logFile{Tail: files.Tail{Path: filepath.Join(dir, "log", "opencode.log")}, runs: map[string]*run{}}}
}

func (h *home) database() string { return filepath.Join(h.dir, "opencode.db") }

func (h *home) bury(p *harness.Pass) {
	h.processes = slices.DeleteFunc(h.processes, func(pr *process) bool {
		ended := slices.Contains(p.Exited, pr.Ref)
		// A clean exit does not always get its last lines into the log, so one at rest is given the benefit of the doubt.
		if ended && pr.midTurn && h.log.read(p.Now) == nil && !pr.run.disposed {
			p.Endings[harness.ProcessID(pr.Ref)] = harness.Vanished
		}
		return ended
	})
}

func (h *home) observe(p *harness.Pass, table proc.Table) {
	p.Paths = append(p.Paths, h.log.Path, journalOf(h.database()))
	if len(p.Started) > 0 || len(p.Exited) > 0 || p.Changed[h.log.Path] {
		h.readLog(p, table)
	}
	h.readDatabase(p)
	for _, pr := range h.processes {
		p.Processes = append(p.Processes, pr.Ref)
		if pr.run != nil || !slices.ContainsFunc(h.processes, func(kin *process) bool { return kin.PID == pr.Parent || kin.Parent == pr.PID && kin.run != nil }) {
			p.Sightings = append(p.Sightings, pr.sight(p, h))
		}
	}
	if h.log.Begun() {
		p.Report.Homes = append(p.Report.Homes, h.dir)
	}
}

func (h *home) readLog(p *harness.Pass, table proc.Table) {
	oldest := slices.MinFunc(h.processes, func(a, b *process) int { return a.Started.Compare(b.Started) })
	if err := h.log.read(oldest.Started); err == nil {
		h.pair(table)
		h.forgetRuns(p.Now)
	}
}

// readDatabase holds it open for no longer than one pass.
func (h *home) readDatabase(p *harness.Pass) {
	if journal := journalOf(h.database()); p.Changed[journal] {
		// Opening the database can itself touch the file's attributes.
		now, err := os.Stat(journal)
		if err == nil && (h.journal == nil || !now.ModTime().Equal(h.journal.ModTime()) || now.Size() != h.journal.Size()) {
			h.journal, h.written = now, p.Now
		}
	}
	written := h.readAt.Sub(h.written) < readPause
	var due []*session
	for _, pr := range h.processes {
		due = append(due, pr.follow(written)...)
	}
	if len(due) == 0 {
		return
	}
	if p.Within(readPause, h.readAt) {
		return
	}
	h.readAt = p.Now
	if h.failure = h.load(due); h.failure == nil {
		h.failingSince = time.Time{}
	} else if h.failingSince.IsZero() {
		h.failingSince = p.Now
	}
	switch {
	case h.failing(p):
		p.AgainBy(p.Now.Add(failureGrace))
	case h.failure != nil:
		p.Unsettled = true
		fallthrough
	case p.Now.Sub(h.written) < readPause:
		p.AgainBy(p.Now.Add(readPause))
	}
}

func (h *home) load(due []*session) error {
	ctx, cancel := context.WithTimeout(context.Background(), readLimit)
	defer cancel()
	for _, s := range due {
		s.stale = true
	}
	return read(ctx, h.database(), func(db store) error {
		for _, s := range due {
			if err := s.load(db); err != nil {
				return err
			}
		}
		return nil
	})
}

// failing reports whether the database's failure is one that lasts.
func (h *home) failing(p *harness.Pass) bool {
	return h.failure != nil && (errors.Is(h.failure, errSchema) || p.Now.Sub(h.failingSince) >= failureGrace)
}
