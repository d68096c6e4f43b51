// Package other watches the programs that are described by a few settings: a process's name, and patterns for its title or screen.
package other

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"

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

var (
	_ harness.Observer = (*observer)(nil)
	_ doctor.Dependent = (*observer)(nil)
	_ doctor.Examiner  = (*observer)(nil)
)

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
	for _, started := range p.Started {
		o.notice(p, started)
	}
	for _, ref := range news.Exited {
		delete(o.sessions, ref)
	}
	for _, s := range o.sessions {
		p.Processes = append(p.Processes, s.Ref)
		p.Sightings = append(p.Sightings, s.sight(p))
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
			p.End(harness.ProcessID(started.Ref), harness.Moved)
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

// Program watches the programs that are shipped as descriptions, and those that the settings describe.
func Program(k harness.Kit) harness.Program {
	return harness.Program{Observer: newObserver(k.Table, entriesIn(k.Settings))}
}

func entriesIn(settings *config.File) func() []config.Program {
	return func() []config.Program { return settings.Current().Programs }
}

// match returns the first of the programs that a process runs. With no terminal, it is taken for a server.
func match(table proc.Table, programs []config.Program, p proc.Process) (config.Program, bool) {
	if p.TTY == "" {
		return config.Program{}, false
	}
	argv, _ := table.Args(p.PID)
	names := proc.Names(p, argv)
	for _, program := range programs {
		named := slices.ContainsFunc(program.Processes, func(name string) bool { return slices.Contains(names, proc.BareName(name)) })
		if named && (program.Command == "" || compile(program.Command).MatchString(strings.Join(argv, " "))) {
			return program, true
		}
	}
	return config.Program{}, false
}

// compile returns nil for no pattern. The settings let through only those that compile.
func compile(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	return regexp.MustCompile("(?m)" + pattern)
}

// shipped is the programs that need no entry in the settings. Only those that have been run have patterns.
func shipped() []config.Program {
	return []config.Program{
		{Name: "aider", Processes: []string{"aider"}},
		{Name: "amp", Processes: []string{"amp"}},
		{
			Name: "crush", Processes: []string{"crush"},
			Working: config.Signs{Screen: `^ esc (press again to )?cancel •`}, Waiting: config.Signs{Screen: `│ +(?P<detail>Permission Required) ╱`},
		},
		{Name: "cursor", Processes: []string{"cursor-agent", "agent"}, Command: `cursor-agent`},
		// A tool for database migrations has the same name.
		{Name: "goose", Processes: []string{"goose"}, Command: `goose(\.exe)?($| (session|s|run|projects?|ps?)( |$))`},
	}
}

// Shipped returns their names.
func Shipped() (names []string) {
	for _, p := range shipped() {
		names = append(names, p.Name)
	}
	return names
}
