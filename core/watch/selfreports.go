package watch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/text"
)

// applyReports lays what agents said of themselves over what was sighted, and sweeps the reports that no longer hold.
func (w *Watcher) applyReports(now time.Time, found *findings) {
	reporters := map[proc.Ref]*reporter{}
	for id, r := range w.stateFile.current.Reports {
		ref := proc.Ref{PID: r.PID, Start: r.Start}
		p, err := proc.Find(w.Table, ref)
		at := slices.IndexFunc(found.sightings, func(s harness.Sighting) bool {
			return s.ID == id || s.PID == r.PID && s.Local.Start == r.Start
		})
		if errors.Is(err, proc.ErrGone) || at >= 0 && outdates(found.sightings[at], r) && !ahead(found.sightings[at].Since, now) {
			w.save(func(stored *state.State) {
				if stored.Reports[id].At.Equal(r.At) {
					delete(stored.Reports, id)
				}
			})
			continue
		}
		if at < 0 {
			reporters[ref] = w.reporterOf(ref, r)
			at = len(found.sightings)
			found.sightings = append(found.sightings, reporters[ref].sighting(id, ref, p))
		}
		found.processes = append(found.processes, ref)
		// A wait that perch sees for itself says more, and can be answered.
		if s := &found.sightings[at]; s.State != agent.Waiting || r.State != agent.Waiting {
			verdictOf(r).ApplyTo(s)
			s.Why = "it said so through perch report"
		}
	}
	w.reporters = reporters
}

// outdates reports whether an agent was seen to change after its report. Coming to rest takes nothing from an outcome.
func outdates(s harness.Sighting, r state.SelfReport) bool {
	outcome := r.State == agent.Done || r.State == agent.Failed
	return s.Since.After(r.At) && s.State != agent.Unknown && (s.State != agent.Idle || !outcome)
}

func verdictOf(r state.SelfReport) harness.Verdict {
	v := harness.Verdict{State: r.State, Need: r.Need, Detail: r.Detail, Since: r.At, Wait: r.At.UTC().String()}
	if began := cmp.Or(r.Began, r.At); r.State == agent.Working {
		v.Since = began
	} else if r.State == agent.Done || r.State == agent.Failed {
		v.Finished = r.At
		v.Worked = r.At.Sub(began)
	}
	return v
}

// reporter is a program that perch knows only by its reports.
type reporter struct {
	// reported is the time of the report for which the rest was last read.
	reported time.Time
	cwd      string
	argv     []string
	reader   reader
}

// reporterOf reads a process's folder and arguments with each report. Either can hang while the process does.
func (w *Watcher) reporterOf(ref proc.Ref, report state.SelfReport) *reporter {
	r := cmp.Or(w.reporters[ref], &reporter{})
	if r.reported.Equal(report.At) {
		return r
	}
	r.reported = report.At
	w.read(&r.reader, fmt.Sprint("process ", ref.PID), func() func() {
		cwd, _ := w.Table.Cwd(ref.PID) // a row can do without either
		argv, _ := w.Table.Args(ref.PID)
		return func() {
			r.cwd = cwd
			r.argv = argv
		}
	})
	return r
}

func (r *reporter) sighting(id agent.ID, ref proc.Ref, p proc.Process) harness.Sighting {
	program := text.Fit(proc.ProgramName(p, r.argv), 40)
	a := agent.Agent{
		ID: id, Harness: program, Name: harness.Nameless(program, r.cwd, ref.PID), PID: ref.PID, Cwd: r.cwd,
		Place: agent.Place{Kind: agent.PlaceTerminal}, Local: agent.Local{Start: ref.Start},
	}
	if p.TTY == "" {
		a.Place.Kind = agent.PlaceHeadless
	}
	return harness.Sighting{Agent: a, Started: p.Started}
}
