package act

import (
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

// Report sets the state of the agent that a process runs under. With no listed one, the program that called it becomes one.
// Variables holds each program's SessionVariable.
func (x Actor) Report(table proc.Table, variables map[string]string, list agent.Snapshot, caller int, r state.SelfReport) error {
	self, err := table.Get(caller)
	if err != nil {
		return err
	}
	line := proc.Ancestors(table, self)
	if program := serverAmong(list, variables, line); program != "" {
		env, _ := table.Env(caller, variables[program])
		session := env[variables[program]]
		at := slices.IndexFunc(list.Agents, func(a agent.Agent) bool {
			return a.Harness == program && session != "" && a.SessionID == session && a.PID != 0 && a.Local.Job == nil
		})
		if at < 0 {
			return fmt.Errorf("it was called by the server that %s's sessions share, and %s names none that has a terminal; perch follows them without reports", program, variables[program])
		}
		named, err := table.Get(list.Agents[at].PID)
		if err != nil {
			return err
		}
		line = []proc.Process{named}
	}
	reporter, found := reporterAmong(table, list, line)
	if !found {
		return errors.New("no running program of yours called it; call it from an agent's hook or script, and wait for it to end")
	}
	r.PID, r.Start, r.At, r.Detail = reporter.PID, reporter.Start, time.Now().UTC(), harness.Truncate(text.Line(r.Detail))
	return x.State.Update(func(m *state.State) { m.Tell(harness.ProcessID(reporter.Ref), r) })
}

// serverAmong returns the program whose shared server is nearer than any session. Such a server descends from whichever session happened to start it.
func serverAmong(list agent.Snapshot, variables map[string]string, line []proc.Process) string {
	for _, p := range line {
		if slices.ContainsFunc(list.Agents, func(a agent.Agent) bool { return a.PID == p.PID && a.Local.Start == p.Start && a.Local.Job == nil }) {
			break
		}
		if name := proc.BareName(p.Name); variables[name] != "" && p.TTY == "" {
			return name
		}
	}
	return ""
}

func reporterAmong(table proc.Table, list agent.Snapshot, line []proc.Process) (proc.Process, bool) {
	line = slices.DeleteFunc(line, func(p proc.Process) bool { return !p.Mine || p.PID == 1 })
	// Beyond the terminal's first process lie its multiplexer and whatever started that.
	if end := slices.IndexFunc(line, func(p proc.Process) bool { return p.TTY != "" && p.Session == p.PID }); end >= 0 {
		line = line[:end+1]
	}
	for _, fits := range []func(proc.Process) bool{
		func(p proc.Process) bool {
			// A shell is listed once it has reported, and is not the agent of all that it starts after.
			return !leadsAnotherJob(p, line) &&
				slices.ContainsFunc(list.Agents, func(a agent.Agent) bool { return a.PID == p.PID && a.Local.Start == p.Start })
		},
		func(p proc.Process) bool { return p.TTY != "" && p.PID == p.Foreground },
		func(p proc.Process) bool { return p.TTY != "" && p.PID == p.Group },
		func(p proc.Process) bool {
			args, _ := table.Args(p.PID)
			return !slices.Contains(args, "-c") // the shell that a hook is run through
		},
	} {
		if at := slices.IndexFunc(line, fits); at >= 0 {
			return line[at], true
		}
	}
	return proc.Process{}, false
}

// leadsAnotherJob reports whether p has handed its terminal to one of the line.
func leadsAnotherJob(p proc.Process, line []proc.Process) bool {
	return p.TTY != "" && p.Group != p.Foreground && slices.ContainsFunc(line, func(job proc.Process) bool { return job.PID == p.Foreground })
}
