package codex

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/text"
)

// process is a running Codex: a terminal, a scripted run or the shared server.
type process struct {
	proc.Process
	role
	args      []string
	cwd       string
	version   string
	contained bool

	// inspected is set where the system tells what a process holds open, and so the next three.
	inspected bool
	locks     []string
	// port is where a terminal listens for its threads, once it has one.
	port int
	// scratch is a file that only a clean exit removes.
	scratch string

	// thread is the one on show. With none, doubt may say why.
	thread *thread
	doubt  string
	choice choice
	title  harness.Title
	look   harness.Look
	last   harness.Verdict
}

func (pr *process) inspect(p *pass) {
	table, ok := p.table.(proc.Files)
	if !ok || pr.contained {
		return
	}
	open, err := table.Open(pr.PID)
	if err != nil {
		return
	}
	pr.inspected, pr.locks = true, nil
	for _, path := range open {
		switch dir := filepath.Base(filepath.Dir(path)); {
		case dir == locksFolder:
			pr.locks = append(pr.locks, strings.TrimSuffix(filepath.Base(path), lockSuffix))
		case strings.HasPrefix(dir, "codex-arg0"):
			pr.scratch = path
		}
	}
	pr.alone = pr.alone || pr.kind != kindServer && len(pr.locks) > 0
	if ports, ok := p.table.(proc.Ports); ok && pr.kind == kindTerminal && !pr.alone && pr.port == 0 {
		if p.ports == nil {
			p.ports = ports.Listening()
		}
		for _, name := range open {
			pr.port = cmp.Or(pr.port, p.ports[name])
		}
	}
}

// versionOf reads the description that Codex's packages keep beside their bin folder. A rollout may be from an older Codex.
func versionOf(table proc.Table, pid int) string {
	exe, err := table.Exe(pid)
	if err != nil {
		return ""
	}
	file, _, err := files.Open(filepath.Join(filepath.Dir(exe), "..", "codex-package.json"))
	if err != nil {
		return ""
	}
	defer file.Close()
	var description struct {
		Version string `json:"version"`
	}
	_ = json.NewDecoder(io.LimitReader(file, firstWindow)).Decode(&description)
	return harness.Truncate(text.Line(description.Version))
}

// shares reports whether it is a terminal whose threads are in the shared server.
func (pr *process) shares() bool {
	return pr.kind == kindTerminal && !pr.alone && !pr.remote && !pr.contained
}

// wraps reports whether it is only a shim that started the other, as version managers have.
func (pr *process) wraps(other *process) bool {
	return other.Parent == pr.PID && other.kind == pr.kind && slices.Equal(other.args, pr.args)
}

func (pr *process) ending() harness.Ending {
	if pr.shares() && pr.thread != nil && pr.thread.busy() {
		return harness.Moved
	}
	if _, err := os.Stat(pr.scratch); err == nil {
		return harness.Vanished
	}
	return ""
}

func (pr *process) sight(p *pass, h *home) harness.Sighting {
	s := harness.Sighting{
		Agent: agent.Agent{
			ID: harness.ProcessID(pr.Ref), Harness: programName, PID: pr.PID, Cwd: pr.cwd,
			Place: agent.Place{Kind: agent.PlaceTerminal}, Local: agent.Local{Start: pr.Start, Version: pr.version},
		},
		Started: pr.Started,
	}
	if pr.kind == kindScripted {
		s.Place.Kind = agent.PlaceHeadless
	}
	if pr.thread != nil {
		pr.thread.describe(&s)
	}
	s.Name = harness.Nameless(programName, s.Cwd, pr.PID)
	if v := pr.judge(p, h); v.State != "" {
		pr.last = v
	} else {
		p.Unsettled = true
	}
	cmp.Or(pr.last, harness.Unknown("Starting")).ApplyTo(&s)
	return s
}

// judge has no state while the evidence is moments away.
func (pr *process) judge(p *pass, h *home) harness.Verdict {
	switch t := pr.thread; {
	case pr.contained:
		return harness.Unknown(harness.Contained)
	case pr.remote:
		return harness.Unknown("Its threads run on a server that perch does not watch")
	case pr.shares() && h.awaited, pr.choice.awaited:
		return harness.Verdict{}
	case pr.doubt != "":
		return harness.Unknown(pr.doubt)
	case t != nil && t.conversation.offersPlan(t.opened) && pr.kind == kindTerminal && !t.busy():
		return pr.atPlan(p, t)
	case t != nil:
		return t.judge(p, h, pr)
	case pr.kind == kindScripted:
		return harness.Unknown("It has opened no conversation")
	}
	return pr.atStart(p)
}

// titleSince has the title followed, and returns it once it is no older than that, or has not been read again for want of output.
func (pr *process) titleSince(p *pass, since time.Time) (title harness.Title, fresh bool) {
	if !slices.Contains(p.Report.Titles, pr.Ref) {
		p.Report.Titles = append(p.Report.Titles, pr.Ref)
	}
	return pr.title, !pr.title.At.IsZero() && (!pr.title.At.Before(since) || !p.Within(titleSilence, since))
}

// runsSince reports whether it has a child that started then or later, as a command that was approved is.
func (pr *process) runsSince(table proc.Table, since time.Time) bool {
	// A start time is counted from the boot, which is known to the second only.
	return slices.ContainsFunc(proc.Children(table, pr.PID), func(child proc.Process) bool { return child.Started.After(since.Add(-startSlack)) })
}
