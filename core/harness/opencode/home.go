package opencode

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const (
	// clockSlack allows for a process's start time, which is known only to the second.
	clockSlack = time.Second
	// readPause spaces the reads of a busy database. One more follows the last write, which shows in the file before it counts.
	readPause = 300 * time.Millisecond
	// readLimit is the longest that one read of the database may take.
	readLimit = 2 * time.Second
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

// Observe implements harness.Home.
func (h *home) Observe(p *harness.Pass) (keep bool) {
	logIsDue := p.Watch(h.log.Path)
	var ended []*process
	h.processes, ended = harness.Track(p, h.processes, func(pr harness.Process) *process {
		logIsDue = true
		return &process{Process: pr}
	})
	for _, pr := range ended {
		// A clean exit does not always get its last lines into the log, so one at rest is given the benefit of the doubt.
		if pr.midTurn() && h.log.read(p.Now) == nil && !pr.run.disposed {
			p.End(harness.ProcessID(pr.Ref), harness.Vanished)
		}
	}
	if len(h.processes) == 0 {
		return false
	}
	if logIsDue || len(ended) > 0 {
		h.readLog(p)
	}
	h.readDatabase(p)
	for _, pr := range h.processes {
		if !harness.IsStandIn(pr, h.processes, (*process).hasRun) {
			p.Sightings = append(p.Sightings, pr.sight(p, h))
		}
	}
	return false
}

func (h *home) readLog(p *harness.Pass) {
	oldest := h.processes[0]
	if err := h.log.read(oldest.Started); err == nil {
		h.pair(p.Table)
		h.forgetRuns(p.Now)
	}
}

// readDatabase holds it open for no longer than one pass.
func (h *home) readDatabase(p *harness.Pass) {
	if journal := journalOf(h.database()); p.Watch(journal) {
		// Opening the database can itself touch the file's attributes.
		now, err := os.Stat(journal)
		if err == nil && (h.journal == nil || !now.ModTime().Equal(h.journal.ModTime()) || now.Size() != h.journal.Size()) {
			h.journal = now
			h.written = p.Now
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
	h.failure = h.load(due)
	if h.failure == nil {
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

// pair gives each process its run: exactly where the system tells who wrote a line, and otherwise by elimination.
func (h *home) pair(table proc.Table) {
	appends, exact := table.(proc.Appends)
	for _, pr := range h.processes {
		if !pr.seeksRun() {
			continue
		}
		// It moves to the folder that it was given only after it has started.
		if cwd, err := table.Cwd(pr.PID); err == nil {
			pr.Cwd = cwd
		}
		if !exact {
			continue
		}
		if end := appends.LastAppend(pr.PID, h.log.Path); end > 0 {
			// A child holds its parent's files until its exec.
			if id := h.log.runEndingAt(end); id != "" && !h.taken(h.log.run(id)) {
				pr.run = h.log.run(id)
			}
		}
	}
	for more := !exact; more; {
		more = h.pairOne()
	}
}

func (h *home) taken(r *run) bool {
	return slices.ContainsFunc(h.processes, func(pr *process) bool { return pr.run == r })
}

// pairOne finds a run that only one process can have written, and that is the only such run of that process.
func (h *home) pairOne() bool {
	own := map[*process][]*run{}
	for _, pr := range h.processes {
		pr.ambiguous = false
	}
	for _, r := range h.log.runs {
		if r.disposed || r.directory == "" || h.taken(r) {
			continue
		}
		writers := harness.Without(h.processes, func(pr *process) bool {
			wait := r.first.Sub(pr.Started)
			return !pr.seeksRun() || wait < -clockSlack || wait > harness.StartGrace || files.Resolve(r.directory) != files.Resolve(pr.Cwd)
		})
		for _, pr := range writers {
			pr.ambiguous = true
			if len(writers) == 1 {
				own[pr] = append(own[pr], r)
			}
		}
	}
	for pr, runs := range own {
		if len(runs) == 1 {
			pr.run = runs[0]
			pr.ambiguous = false
			return true
		}
	}
	return false
}

// forgetRuns drops those that no process has, and none that is yet to be noticed can have.
func (h *home) forgetRuns(now time.Time) {
	if !slices.ContainsFunc(h.processes, (*process).seeksRun) {
		maps.DeleteFunc(h.log.runs, func(_ string, r *run) bool { return !h.taken(r) && now.Sub(r.first) > harness.StartGrace })
	}
}
