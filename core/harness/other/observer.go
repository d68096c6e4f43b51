// Package other watches the programs that are described by a few settings: a process's name, and patterns for its title or screen.
package other

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/config"
	"perch/core/sys/doctor"
	"perch/core/sys/proc"
)

// Name stands for all of them. Each row has its own program's name.
const Name = "other"

// observer implements harness.Observer.
type observer struct {
	table    proc.Table
	settings func() []config.Program
	// programs has the person's before the shipped ones. It is nil until it is needed.
	programs []config.Program
	sessions map[proc.Ref]*session
}

// newObserver takes the person's programs from settings, at each change.
func newObserver(table proc.Table, settings func() []config.Program) *observer {
	return &observer{table: table, settings: settings, sessions: map[proc.Ref]*session{}}
}

// Name implements harness.Observer.
func (*observer) Name() string { return Name }

// described lets an entry of the person's replace a shipped one of its name.
func (o *observer) described() []config.Program {
	own := o.settings()
	return slices.Concat(own, slices.DeleteFunc(shipped(), func(p config.Program) bool {
		return slices.ContainsFunc(own, func(theirs config.Program) bool { return theirs.Name == p.Name })
	}))
}

// Claims implements harness.Observer.
func (o *observer) Claims(p proc.Process) bool {
	if o.programs == nil {
		o.programs = o.described()
	}
	_, found := match(o.table, o.programs, p)
	return found
}

// Observe implements harness.Observer.
func (o *observer) Observe(news harness.News) harness.Report {
	p := &harness.Pass{News: news}
	if now := o.described(); !reflect.DeepEqual(now, o.programs) {
		if o.programs != nil {
			p.Started, _ = o.table.List() // a failure shows as a problem of the scan
		}
		o.programs = now
	}
	p.Endings = map[agent.ID]harness.Ending{}
	for _, started := range p.Started {
		o.notice(p, started)
	}
	for _, ref := range news.Exited {
		delete(o.sessions, ref)
	}
	for _, s := range o.sessions {
		p.Processes, p.Sightings = append(p.Processes, s.Ref), append(p.Sightings, s.sight(p))
	}
	return p.Report
}

func (o *observer) notice(p *harness.Pass, started proc.Process) {
	program, found := match(o.table, o.programs, started)
	known := o.sessions[started.Ref]
	switch {
	case !found || o.wrapped(started, program):
		if known != nil {
			delete(o.sessions, started.Ref)
			p.Endings[harness.ProcessID(started.Ref)] = harness.Moved
		}
	case known == nil || !reflect.DeepEqual(known.program, program):
		cwd, _ := o.table.Cwd(started.PID)
		o.sessions[started.Ref] = newSession(started, program, cwd)
	}
}

// wrapped reports whether a process is only the child of the same program on the same terminal.
func (o *observer) wrapped(p proc.Process, program config.Program) bool {
	return slices.ContainsFunc(proc.Ancestors(o.table, p), func(ancestor proc.Process) bool {
		if ancestor.TTY != p.TTY {
			return false
		}
		_, same := match(o.table, []config.Program{program}, ancestor)
		return same
	})
}

// Programs implements doctor.Dependent. perch runs none of them.
func (*observer) Programs() []doctor.Program { return nil }

// Examine implements doctor.Examiner. It leaves out the names in the settings, which may be private.
func (o *observer) Examine(context.Context) []doctor.Finding {
	detail := "recognises " + strings.Join(Shipped(), ", ")
	if len(o.settings()) > 0 {
		detail += ", and those in the settings"
	}
	return []doctor.Finding{{Name: "other programs", Status: doctor.OK, Detail: detail}}
}
