package opencode

import (
	"maps"
	"slices"
	"time"

	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const (
	// startGrace is how long a process may take to write its first line.
	startGrace = 2 * time.Minute
	// clockSlack allows for a process's start time, which is known only to the second.
	clockSlack = time.Second
)

// pair gives each process its run: exactly where the system tells who wrote a line, and otherwise by elimination.
func (h *home) pair(table proc.Table) {
	appends, exact := table.(proc.Appends)
	for _, pr := range h.processes {
		if !pr.seeksRun() {
			continue
		}
		// It moves to the folder that it was given only after it has started.
		if cwd, err := table.Cwd(pr.PID); err == nil {
			pr.cwd = cwd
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
		writers := slices.DeleteFunc(slices.Clone(h.processes), func(pr *process) bool {
			wait := r.first.Sub(pr.Started)
			return !pr.seeksRun() || wait < -clockSlack || wait > startGrace || files.Resolve(r.directory) != files.Resolve(pr.cwd)
		})
		for _, pr := range writers {
			if pr.ambiguous = true; len(writers) == 1 {
				own[pr] = append(own[pr], r)
			}
		}
	}
	for pr, runs := range own {
		if len(runs) == 1 {
			pr.run, pr.ambiguous = runs[0], false
			return true
		}
	}
	return false
}

// forgetRuns drops those that no process has, and none that is yet to be noticed can have.
func (h *home) forgetRuns(now time.Time) {
	if !slices.ContainsFunc(h.processes, (*process).seeksRun) {
		maps.DeleteFunc(h.log.runs, func(_ string, r *run) bool { return !h.taken(r) && now.Sub(r.first) > startGrace })
	}
}
