package codex

import (
	"os"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// shelfLife is how long the outcome of a background thread is listed once the server has let go of it.
const shelfLife = 24 * time.Hour

// sightBackground lists the threads that work on with no terminal, and what became of them.
func (h *home) sightBackground(p *pass) {
	// A terminal that may be showing one of them leaves open which are unseen.
	unsure := h.awaited || slices.ContainsFunc(h.processes, func(pr *process) bool { return pr.shares() && (pr.doubt != "" || pr.choice.awaited) })
	for id, t := range h.threads {
		row := agent.NewID(programName, h.dir, id)
		shared := t.holder == h.server || t.holder == nil && !slices.ContainsFunc(h.processes, func(pr *process) bool { return pr.alone })
		switch {
		case !t.loaded:
			outcome := t.last.State == agent.Done || t.last.State == agent.Failed
			if t.outlived && !outcome && t.busy() {
				p.Endings[row] = harness.Vanished
			}
			if !t.outlived || !outcome || !p.Within(shelfLife, t.last.Since) {
				delete(h.threads, id)
				continue
			}
		case h.server == nil || !shared || slices.ContainsFunc(h.processes, func(pr *process) bool { return pr.thread == t }):
			t.outlived, t.last, p.Endings[row] = false, harness.Verdict{}, harness.Moved
		case t.outlived || t.busy() && t.shown && !t.isSubagent() && !unsure:
			t.outlived = true
			if v := t.judge(p, h, nil); v.State != "" {
				t.last = v
			} else {
				p.Unsettled = true
			}
		}
		if t.last.State != "" {
			p.Sightings = append(p.Sightings, h.sightThread(p, t, row))
		}
	}
}

func (h *home) sightThread(p *pass, t *thread, row agent.ID) harness.Sighting {
	job := &agent.Job{ID: t.id, Home: h.dir}
	s := harness.Sighting{
		Agent:   agent.Agent{ID: row, Harness: programName, Place: agent.Place{Kind: agent.PlaceBackground}, Local: agent.Local{Job: job}},
		Started: t.opened,
	}
	if h.server != nil {
		job.Program, _ = p.table.Exe(h.server.PID)
	}
	if t.loaded && h.server != nil {
		s.PID, s.Local.Start = h.server.PID, h.server.Start
	}
	t.describe(&s)
	s.Name = s.Folder() + "-" + t.id[len(t.id)-4:]
	t.last.ApplyTo(&s)
	return s
}

// jobControl implements harness.Jobs.
type jobControl struct {
	Table    proc.Table
	UserHome string
}

// Attach implements harness.Jobs. It runs in the thread's folder, since from any other Codex asks which to use.
func (jobControl) Attach(a agent.Agent) run.Command {
	job := a.Local.Job
	command := run.Command{Argv: []string{job.Program, "resume", job.ID}, Env: []string{folder().Variable + "=" + job.Home}, Unset: starter{}.Markers()}
	if _, err := os.Stat(job.Program); err != nil {
		command.Argv[0] = programName
	}
	if info, err := os.Stat(a.Cwd); err == nil && info.IsDir() {
		command.Dir = a.Cwd
	}
	return command
}

// Viewers implements harness.Jobs. A viewer soon has the thread under a row of its own.
func (j jobControl) Viewers(a agent.Agent) []proc.Process {
	all, _ := j.Table.List()
	return slices.DeleteFunc(all, func(p proc.Process) bool {
		if !isCodex(p.Name) {
			return true
		}
		args, _ := j.Table.Args(p.PID)
		dir, _ := folder().Of(j.Table, p.PID, j.UserHome)
		r := roleOf(args)
		return r.kind != kindTerminal || r.resumes != a.Local.Job.ID || files.Resolve(dir) != a.Local.Job.Home
	})
}
