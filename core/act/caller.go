package act

import (
	"slices"

	"perch/core/agent"
	"perch/core/sys/proc"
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
