package opencode

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

// clockSlack allows for a process's start time, which is known only to the second.
const clockSlack = time.Second

// home is one data folder, and the processes that use it.
type home struct {
	variant
	dir       string
	processes []*process
	log       logFile
}

func newHome(v variant, dir string) *home {
	// Kilo has kept the name of the log.
	log := logFile{Tail: files.Tail{Path: filepath.Join(dir, "log", "opencode.log")}, runs: map[string]*run{}}
	return &home{variant: v, dir: dir, log: log}
}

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
	h.readDatabases(p)
	for _, pr := range h.processes {
		// An editor keeps its server running, whether or not anybody talks to it.
		unused := servesEditor(pr.Args) && len(pr.sessions) == 0
		if !unused && !harness.IsStandIn(pr, h.processes, (*process).hasRun) {
			p.Sightings = append(p.Sightings, pr.sight(p, h))
		}
	}
	return false
}

func (h *home) readLog(p *harness.Pass) {
	oldest := h.processes[0]
	if err := h.log.read(oldest.Started); err == nil {
		h.pair(p.Table)
		h.noteTakeovers()
		h.forgetRuns(p.Now)
	}
}

func (h *home) readDatabases(p *harness.Pass) {
	users := map[*database][]*process{}
	for _, pr := range h.processes {
		if pr.db == nil && pr.run.understood() {
			pr.db = h.databaseOf(p.Table, pr)
		}
		if pr.db != nil {
			users[pr.db] = append(users[pr.db], pr)
		}
	}
	for db, processes := range users {
		db.follow(p, processes)
	}
}

func (h *home) usualDatabase() string { return filepath.Join(h.dir, h.name+".db") }

// databaseOf goes by what a process holds open, since a variable can move its database and a build from source has another.
func (h *home) databaseOf(table proc.Table, pr *process) *database {
	path := h.usualDatabase()
	if lister, able := table.(proc.Files); able {
		open, _ := lister.Open(pr.PID) // the usual one will do
		i := slices.IndexFunc(open, func(name string) bool { return strings.HasSuffix(name, journalSuffix) })
		if i >= 0 && !slices.Contains(open, journalOf(path)) {
			path = strings.TrimSuffix(open[i], journalSuffix)
		}
	}
	for _, other := range h.processes {
		if other.db != nil && other.db.path == path {
			return other.db
		}
	}
	return &database{variant: h.variant, path: path}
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

// noteTakeovers marks each session in which another run has worked since. The mark outlasts that run.
func (h *home) noteTakeovers() {
	latest := map[string]time.Time{}
	for _, r := range h.log.runs {
		for _, a := range r.sessions {
			if a.looped.After(latest[a.session]) {
				latest[a.session] = a.looped
			}
		}
	}
	for _, r := range h.log.runs {
		for _, a := range r.sessions {
			a.takenOver = a.takenOver || latest[a.session].After(a.looped)
		}
	}
}

// forgetRuns drops those that no process has, and none that is yet to be noticed can have.
func (h *home) forgetRuns(now time.Time) {
	if !slices.ContainsFunc(h.processes, (*process).seeksRun) {
		maps.DeleteFunc(h.log.runs, func(_ string, r *run) bool { return !h.taken(r) && now.Sub(r.first) > harness.StartGrace })
	}
}
