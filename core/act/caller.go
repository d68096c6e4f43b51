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

// CallingAgents returns the agents that the caller runs under, nearest first.
func (x Steerer) CallingAgents(list agent.Snapshot) []agent.Agent {
	if x.Caller == 0 {
		return nil
	}
	caller, err := x.Gate.Table.Get(x.Caller)
	if err != nil {
		return nil
	}
	var callers []agent.Agent
	for _, p := range proc.Ancestors(x.Gate.Table, caller) {
		i := slices.IndexFunc(list.Agents, func(a agent.Agent) bool { return a.PID == p.PID && a.Local.Start == p.Start })
		if i < 0 {
			continue
		}
		// A job's worker descends from whichever session happened to start the daemon.
		if callers = append(callers, list.Agents[i]); list.Agents[i].Local.Job != nil {
			break
		}
	}
	for name, program := range x.Gate.Programs {
		if program.SessionVariable == "" {
			continue
		}
		env, _ := x.Gate.Table.Env(x.Caller, program.SessionVariable)
		session := env[program.SessionVariable]
		if i := slices.IndexFunc(list.Agents, func(a agent.Agent) bool {
			return a.Harness == name && session != "" && a.SessionID == session && a.PID != 0
		}); i >= 0 {
			// The server descends from whichever session happened to start it.
			if starter := slices.IndexFunc(callers, func(a agent.Agent) bool { return a.Harness == name }); starter >= 0 {
				callers = callers[:starter]
			}
			callers = append(callers, list.Agents[i])
		}
	}
	return callers
}

func (x Steerer) calledBy(list agent.Snapshot, id agent.ID) bool {
	return slices.ContainsFunc(x.CallingAgents(list), func(caller agent.Agent) bool { return caller.ID == id })
}

func (x Steerer) notItself(list agent.Snapshot, a agent.Agent) error {
	if x.calledBy(list, a.ID) {
		return agent.Refuse("an agent cannot steer itself")
	}
	return nil
}

const launcherBar = "an agent cannot approve for an agent that it launched; a person has to"

// launched reports whether the caller started a, directly or through other agents.
func (x Steerer) launched(list agent.Snapshot, a agent.Agent) bool {
	for range len(list.Agents) + 1 {
		if a.Parent == "" {
			return false
		}
		if x.calledBy(list, a.Parent) {
			return true
		}
		a, _ = list.Find(a.Parent)
	}
	return false
}

// mayGrant is for what always lets an agent do more.
func (x Steerer) mayGrant(list agent.Snapshot, a agent.Agent) error {
	if x.launched(list, a) {
		return agent.Refuse(launcherBar)
	}
	return x.notItself(list, a)
}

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
