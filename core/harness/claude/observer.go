// Package claude watches Claude Code through the files that it keeps for itself.
// None of them is a published interface, so unknown fields and values are passed over.
package claude

import (
	"maps"
	"path/filepath"
	"slices"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// programName is the harness of Claude Code's rows.
const programName = "claude"

// observer implements harness.Observer.
type observer struct {
	table    proc.Table
	userHome string
	// given are the config folders that are watched whether or not anything runs in them.
	given []string
	homes map[string]*home
	// told are the folders that the last news named.
	told []string
	// resolved saves following the same links on every call.
	resolved  map[string]string
	processes map[proc.Ref]*process
	// program is where Claude Code was last seen to run from.
	program string
}

// newObserver watches the default config folder under userHome, the extra ones, and any that it finds.
func newObserver(table proc.Table, userHome string, extra ...string) *observer {
	return &observer{
		table: table, userHome: userHome, given: append([]string{filepath.Join(userHome, defaultFolder)}, extra...),
		homes: map[string]*home{}, resolved: map[string]string{}, processes: map[proc.Ref]*process{},
	}
}

// Name implements harness.Observer.
func (*observer) Name() string { return programName }

// Claims implements harness.Observer.
func (o *observer) Claims(p proc.Process) bool { return isClaude(p) && !isDesktopApp(o.table, p) }

// pass is one call of Observe.
type pass struct {
	harness.Pass
	table proc.Table
}

// Observe implements harness.Observer.
func (o *observer) Observe(news harness.News) harness.Report {
	p := &pass{Pass: harness.Pass{News: news}, table: o.table}
	p.Endings, p.Commands = map[agent.ID]harness.Ending{}, map[string]run.Command{}
	for _, ref := range news.Exited {
		delete(o.processes, ref)
	}
	for _, started := range news.Started {
		o.notice(started)
	}
	o.follow(p, slices.Concat(news.Remembered, news.Homes))
	for _, pr := range o.processes {
		p.Processes = append(p.Processes, pr.Ref)
	}

	var accounts []string
	byHome := map[string][]harness.Sighting{}
	for _, dir := range slices.Sorted(maps.Keys(o.homes)) {
		h := o.homes[dir]
		h.refresh(p)
		if byHome[dir] = h.sight(p, o.processesOf(h), o.program); len(byHome[dir]) > 0 {
			accounts = append(accounts, dir)
		}
		if h.used {
			p.Report.Homes = append(p.Report.Homes, dir)
		}
	}
	for _, dir := range accounts {
		p.Sightings = slices.Grow(p.Sightings, len(byHome[dir]))
		for _, s := range byHome[dir] {
			if len(accounts) > 1 {
				s.Account = accountName(dir, accounts, o.home(o.given[0]).dir)
			}
			p.Sightings = append(p.Sightings, s)
		}
	}
	return p.Report
}

// follow watches the named folders, and lets go of one that is named no more, unless something runs in it.
func (o *observer) follow(p *pass, named []string) {
	var wanted []*home
	for _, dir := range slices.Concat(o.given, named) {
		wanted = append(wanted, o.home(dir))
	}
	for _, dir := range o.told {
		if h := o.home(dir); !slices.Contains(wanted, h) && len(o.processesOf(h)) == 0 {
			for job := range h.jobs.items {
				p.Endings[jobRowID(h.dir, job)] = harness.Moved // it has not stopped, only left the list
			}
			delete(o.homes, h.dir)
		}
	}
	o.told = named
}

// home returns the one home for a folder, by whichever link it is named.
func (o *observer) home(dir string) *home {
	target, ok := o.resolved[dir]
	if !ok {
		target = files.Resolve(dir)
		o.resolved[dir] = target
	}
	if o.homes[target] == nil {
		o.homes[target] = newHome(target)
	}
	return o.homes[target]
}

func (o *observer) notice(started proc.Process) {
	pr := o.processes[started.Ref]
	if pr == nil {
		pr = &process{Process: started}
		if err := pr.identify(o.table, o.userHome); err != nil {
			return
		}
		pr.home = o.home(pr.folder).dir
		o.processes[started.Ref] = pr
		if exe := programOf(o.table, started); exe != "" {
			o.program = exe
		}
	}
	// A worker's and an attach client's arguments change as they run.
	if args, err := o.table.Args(pr.PID); err == nil {
		pr.role = roleOf(args)
	}
}

func (o *observer) processesOf(h *home) []*process {
	var own []*process
	for _, pr := range o.processes {
		if pr.home == h.dir {
			own = append(own, pr)
		}
	}
	return own
}
