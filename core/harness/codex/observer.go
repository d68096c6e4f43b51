// Package codex watches Codex. A conversation is a thread, which runs in the background server that
// terminals share, or else in the terminal's own process. The server tells each thread's state; a
// thread's rollout file tells the rest, and with the terminal's title stands in for the server.
package codex

import (
	"context"
	"maps"
	"slices"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

// programName is the harness of Codex's rows.
const programName = "codex"

func folder() harness.Folder { return harness.Folder{Variable: "CODEX_HOME", Default: ".codex"} }

// observer implements harness.Observer and harness.Listener.
type observer struct {
	table    proc.Table
	userHome string
	version  string
	homes    map[string]*home
	// connect opens a link to the server of a home folder.
	connect func(homeDir string) *link
}

// newObserver watches nothing until Codex runs. Version is perch's own, which the server is told.
func newObserver(table proc.Table, userHome, version string) *observer {
	return &observer{table: table, userHome: userHome, version: version, homes: map[string]*home{}}
}

// Name implements harness.Observer.
func (*observer) Name() string { return programName }

// Claims implements harness.Observer.
func (*observer) Claims(p proc.Process) bool { return isCodex(p.Name) }

// Listen implements harness.Listener.
func (o *observer) Listen(ctx context.Context, wake func()) {
	o.connect = func(homeDir string) *link { return openLink(ctx, homeDir, o.version, wake) }
}

// pass is one call of Observe.
type pass struct {
	harness.Pass
	table   proc.Table
	connect func(homeDir string) *link
	// ports is read at most once.
	ports map[string]int
}

// Observe implements harness.Observer.
func (o *observer) Observe(news harness.News) harness.Report {
	p := &pass{Pass: harness.Pass{News: news}, table: o.table, connect: o.connect}
	p.Endings = map[agent.ID]harness.Ending{}
	for _, started := range news.Started {
		o.notice(started)
	}
	for _, dir := range slices.Sorted(maps.Keys(o.homes)) {
		h := o.homes[dir]
		if h.observe(p); len(h.processes) == 0 && len(h.threads) == 0 {
			delete(o.homes, dir)
		} else {
			p.Report.Homes = append(p.Report.Homes, dir)
		}
	}
	return p.Report
}

func (o *observer) notice(started proc.Process) {
	args, _ := o.table.Args(started.PID)
	r := roleOf(args)
	if r.kind == kindOther || r.kind == kindTerminal && started.TTY == "" || o.isFork(started, args) {
		return
	}
	dir, err := folder().Of(o.table, started.PID, o.userHome)
	if err != nil {
		return
	}
	dir = files.Resolve(dir)
	if o.homes[dir] == nil {
		o.homes[dir] = newHome(dir)
	}
	h := o.homes[dir]
	if !slices.ContainsFunc(h.processes, func(pr *process) bool { return pr.Ref == started.Ref }) {
		pr := &process{Process: started, role: r, args: args[1:], contained: o.table.Contained(started.PID)}
		pr.cwd, _ = o.table.Cwd(started.PID)
		pr.version = versionOf(o.table, started.PID)
		h.processes, h.stirred = append(h.processes, pr), true
	}
}

// isFork tells a child between its fork and its exec, when it looks just like its parent.
func (o *observer) isFork(p proc.Process, args []string) bool {
	parents, _ := o.table.Args(p.Parent)
	exe, _ := o.table.Exe(p.PID)
	parentExe, _ := o.table.Exe(p.Parent)
	return slices.Equal(parents, args) && exe == parentExe
}
