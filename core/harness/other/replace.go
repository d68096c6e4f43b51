package other

import (
	"reflect"
	"slices"

	"perch/core/harness"
	"perch/core/store/config"
	"perch/core/sys/proc"
)

// Replaceable is for a program that people had to describe themselves before perch knew it.
// Their entries stay in force: an agent that one of them matches has that entry's row, and no other.
func Replaceable(k harness.Kit, program harness.Program) harness.Program {
	program.Observer = &replaceable{Observer: program.Observer, table: k.Table, settings: entriesIn(k.Settings)}
	return program
}

// IsReplaceable reports whether an entry may have the name of that observer's program.
func IsReplaceable(o harness.Observer) bool {
	_, is := o.(*replaceable)
	return is
}

type replaceable struct {
	harness.Observer
	table    proc.Table
	settings func() []config.Program
	entries  []config.Program
	// replaced says of each process with a row whether those entries match it.
	replaced map[proc.Ref]bool
}

var _ harness.Observer = (*replaceable)(nil)

// Observe implements harness.Observer.
func (r *replaceable) Observe(news harness.News) harness.Report {
	p := &harness.Pass{Report: r.Observer.Observe(news)}
	known := r.replaced
	r.replaced = map[proc.Ref]bool{}
	if entries := r.settings(); !reflect.DeepEqual(entries, r.entries) {
		r.entries = entries
		known = nil
	}
	if len(r.entries) == 0 {
		return p.Report
	}
	p.Sightings = harness.Without(p.Sightings, func(s harness.Sighting) bool {
		ref := proc.Ref{PID: s.PID, Start: s.Local.Start}
		replaced, seen := known[ref]
		if !seen {
			replaced = r.isDescribed(ref)
		}
		r.replaced[ref] = replaced
		if replaced && !seen {
			p.End(s.ID, harness.Withdrawn)
		}
		return replaced
	})
	return p.Report
}

// isDescribed reports whether an entry matches a process, or the program's own launcher of it.
func (r *replaceable) isDescribed(ref proc.Ref) bool {
	p, err := proc.Find(r.table, ref)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(append(proc.Ancestors(r.table, p), p), func(candidate proc.Process) bool {
		argv, _ := r.table.Args(candidate.PID)
		launches := candidate.TTY == p.TTY && slices.Contains(proc.Names(candidate, argv), r.Name())
		_, matches := match(r.table, r.entries, candidate)
		return matches && (launches || candidate.Ref == ref)
	})
}
