// Package launchers gets the person to an agent: it chooses the door, opens terminals,
// and knows whether they are already there.
package launchers

import (
	"context"
	"errors"
	"fmt"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/store/config"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

var errEnded = errors.New("the agent has ended")

// Jumper opens agents' doors. It is safe for concurrent use.
type Jumper struct {
	Procs   proc.Table
	Runner  run.Runner
	Muxes   mux.Set
	Desktop *desktop.Desktop
	Remote  Remote
	// Jobs holds the programs that have background jobs, by harness name.
	Jobs map[string]harness.Jobs
	// TerminalAdvice holds, by harness, what would help an agent whose terminal cannot be raised.
	TerminalAdvice map[string]string
	// NestingVariables holds each agent program's, which a new terminal goes without.
	NestingVariables []string
	// Self is the absolute path of perch, which new terminals run.
	Self string
	// Caller is the pid of a command that the person typed, whose own multiplexer client is the one to move.
	// It is zero in the tray, which says nothing of where they are even if a pane started it.
	Caller int
	// Settings may be nil, for the defaults.
	Settings *config.File
	// Terminal is the value of $TERMINAL.
	Terminal string
	// Dir is a private folder for what perch processes must agree on: which terminals are
	// starting, and which advice was given.
	Dir string
}

// Jump takes the person to an agent, and returns what Return needs to undo that. The note is empty for an exact
// landing, and otherwise says what happened instead. All is the list, which shows what terminal the person uses.
func (o *Jumper) Jump(ctx context.Context, a agent.Agent, all []agent.Agent) (t state.Jump, note string, err error) {
	if a.Place.Kind == agent.PlaceHeadless {
		return t, "", errors.New("it is a scripted run, with no terminal to open")
	}
	v := o.visit()
	d, err := v.doorOf(ctx, a)
	if err != nil {
		return t, "", err
	}
	routes, err := v.routesTo(ctx, d)
	if err != nil {
		return t, "", err
	}
	best, found := v.best(ctx, routes)
	if !found || d.attachable() && (v.insistsOnWindow(a, all, routes) || !v.serves(ctx, best, a, all)) {
		t.From = v.here(ctx, route{}, pidsOf(a, all))
		t.To, note, err = v.openTerminal(ctx, d, all)
		return t, note, err
	}
	t.From = v.here(ctx, best, []int{best.host.Tab.PID, a.PID})
	arrived, err := v.travel(ctx, best)
	if err != nil {
		return t, "", err
	}
	t.To = arrived.at
	note, err = v.explain(ctx, d, best, arrived)
	return t, note, err
}

// Attach returns the command that shows the agent in the caller's own terminal.
func (o *Jumper) Attach(ctx context.Context, a agent.Agent) (run.Command, error) {
	if a.Remote() {
		return o.attachAfar(a)
	}
	v := o.visit()
	d, err := v.doorOf(ctx, a)
	switch {
	case err != nil:
		return run.Command{}, err
	case d.jobs != nil:
		return d.jobs.Attach(a), nil
	case a.Place.Kind == agent.PlaceHeadless:
		return run.Command{}, errors.New("it is a scripted run, with no terminal to attach to")
	case d.pane == nil:
		return run.Command{}, fmt.Errorf("it runs in no multiplexer, so no other terminal can show it; `perch open %s` raises its own", a.ID)
	case v.callerIsIn(ctx, d.pane.Server()):
		return run.Command{}, fmt.Errorf("this terminal is already inside that %s; `perch open %s` switches to it", d.pane.Place().Kind, a.ID)
	}
	command, err := d.pane.Attach(ctx)
	if err == nil {
		v.followAttach(ctx, d)
	}
	return command, err
}

// door is what leads to an agent: a job's viewers, a link to its machine, a pane, or else just its process.
type door struct {
	seat
	agent agent.Agent
	jobs  harness.Jobs
	far   *farDoor
}

// attachable reports whether a new terminal can show the agent.
func (d door) attachable() bool {
	return d.jobs != nil || d.pane != nil || d.far != nil && attachableAfar(d.agent)
}

func (v *visit) doorOf(ctx context.Context, a agent.Agent) (door, error) {
	if a.Remote() {
		return v.doorAfar(ctx, a)
	}
	if a.Local.Job != nil {
		jobs, ok := v.Jobs[a.Harness]
		if !ok {
			return door{}, fmt.Errorf("perch cannot open the background jobs of %s", a.Harness)
		}
		return door{agent: a, jobs: jobs}, nil
	}
	subject, err := mux.SubjectOf(v.Procs, a)
	if err != nil {
		return door{}, errEnded
	}
	at, err := v.locate(ctx, subject)
	return door{agent: a, seat: at}, err
}

func pidsOf(first agent.Agent, all []agent.Agent) []int {
	pids := []int{first.PID}
	for _, a := range all {
		pids = append(pids, a.PID)
	}
	return pids
}
