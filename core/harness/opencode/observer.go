// Package opencode watches OpenCode through the log and the database that all its processes share.
// Neither is a published interface, so unknown lines and fields are passed over.
package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

// programName is the harness of OpenCode's rows.
const programName = "opencode"

// dataFolder is the one that holds OpenCode's.
func dataFolder() harness.Folder {
	return harness.Folder{Variable: "XDG_DATA_HOME", Default: filepath.Join(".local", "share")}
}

// observer implements harness.Observer. With no process of the program's it watches nothing and opens nothing.
type observer struct {
	table    proc.Table
	userHome string
	homes    map[string]*home
}

// newObserver returns an observer that knows of no process yet.
func newObserver(table proc.Table, userHome string) *observer {
	return &observer{table: table, userHome: userHome, homes: map[string]*home{}}
}

// Name implements harness.Observer.
func (*observer) Name() string { return programName }

// Claims implements harness.Observer. Installers add a dot or an extension to the name.
func (*observer) Claims(p proc.Process) bool {
	return strings.TrimSuffix(strings.TrimPrefix(p.Name, "."), ".exe") == programName
}

// Observe implements harness.Observer.
func (o *observer) Observe(news harness.News) harness.Report {
	p := &harness.Pass{News: news}
	p.Endings = map[agent.ID]harness.Ending{}
	for _, started := range news.Started {
		o.notice(started)
	}
	for dir, h := range o.homes {
		if h.bury(p); len(h.processes) == 0 {
			delete(o.homes, dir)
			continue
		}
		h.observe(p, o.table)
	}
	return p.Report
}

func (o *observer) notice(started proc.Process) {
	for _, h := range o.homes {
		// A child on its way to becoming a tool, and a helper, look like the program.
		if slices.ContainsFunc(h.processes, func(pr *process) bool { return pr.Ref == started.Ref || pr.PID == started.Parent && pr.run != nil }) {
			return
		}
	}
	args, err := o.table.Args(started.PID)
	if err != nil || len(args) == 0 {
		return
	}
	pr := &process{Process: started, role: roleOf(args[1:]), contained: o.table.Contained(started.PID)}
	data, err := dataFolder().Of(o.table, started.PID, o.userHome)
	if err != nil || pr.role.kind == other {
		return
	}
	pr.cwd, _ = o.table.Cwd(started.PID)
	dir := files.Resolve(filepath.Join(data, programName))
	if o.homes[dir] == nil {
		o.homes[dir] = newHome(dir)
	}
	o.homes[dir].processes = append(o.homes[dir].processes, pr)
}
