// Package copilot watches GitHub Copilot CLI through the log of each process and the events of each session.
// Neither is a published interface, so unknown fields and events are passed over.
package copilot

import (
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

// programName is the harness of Copilot CLI's rows.
const programName = "copilot"

func folder() harness.Folder { return harness.Folder{Variable: "COPILOT_HOME", Default: ".copilot"} }

// observer implements harness.Observer. With no process of the program's it watches nothing.
type observer struct {
	table     proc.Table
	userHome  string
	processes map[proc.Ref]*process
}

// newObserver returns an observer that knows of no process yet.
func newObserver(table proc.Table, userHome string) *observer {
	return &observer{table: table, userHome: userHome, processes: map[proc.Ref]*process{}}
}

// Name implements harness.Observer.
func (*observer) Name() string { return programName }

// Claims implements harness.Observer. On Linux the program has the name that Node gives its first thread.
// npm's wrapper around it is `node`, and is left out.
func (*observer) Claims(p proc.Process) bool { return p.Name == "MainThread" || isProgram(p.Name) }

func isProgram(path string) bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe") == programName
}

// Observe implements harness.Observer.
func (o *observer) Observe(news harness.News) harness.Report {
	p := &harness.Pass{News: news}
	p.Endings = map[agent.ID]harness.Ending{}
	for _, ref := range news.Exited {
		if pr := o.processes[ref]; pr != nil && pr.leftUntidy() {
			p.Endings[harness.ProcessID(ref)] = harness.Vanished
		}
		delete(o.processes, ref)
	}
	for _, started := range news.Started {
		o.notice(started)
	}
	for _, pr := range o.processes {
		p.Processes = append(p.Processes, pr.Ref)
		pr.findSession(p)
	}
	for _, pr := range o.processes {
		if pr.session != nil || !o.hasKin(pr) {
			p.Sightings = append(p.Sightings, pr.sight(p))
		}
		if pr.session != nil && !slices.Contains(p.Report.Homes, pr.home) {
			p.Report.Homes = append(p.Report.Homes, pr.home)
		}
	}
	return p.Report
}

// hasKin is true of a launcher and of a child between its fork and its exec, which both look like the program.
func (o *observer) hasKin(pr *process) bool {
	for _, other := range o.processes {
		if other.PID == pr.Parent || other.Parent == pr.PID && other.session != nil {
			return true
		}
	}
	return false
}

func (o *observer) notice(started proc.Process) {
	if o.processes[started.Ref] != nil {
		return
	}
	args, err := o.table.Args(started.PID)
	if err != nil || len(args) == 0 || !isProgram(args[0]) || !isSession(args[1:]) {
		return
	}
	home, err := folder().Of(o.table, started.PID, o.userHome)
	if err != nil {
		return
	}
	pr := &process{
		Process: started, home: files.Resolve(home), contained: o.table.Contained(started.PID),
		headless: started.TTY == "" || hasFlag(args, "-p", "--prompt"),
	}
	pr.cwd, _ = o.table.Cwd(started.PID)
	o.processes[started.Ref] = pr
}

// isSession leaves out servers and subcommands, and with those another maker's program of the same name.
func isSession(args []string) bool {
	subcommand := len(args) > 0 && !strings.HasPrefix(args[0], "-")
	return !subcommand && !hasFlag(args, "--acp", "--server", "--headless", "--stdio", "-v", "--version", "-h", "--help")
}

func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}
