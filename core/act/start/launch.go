// Package start starts agents and layouts, each with exactly the environment that was declared for it.
package start

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

// Launcher launches from the calling process. What it starts outlives that process.
type Launcher struct {
	// Starters and Openers are in order of preference.
	Starters []harness.Starter
	Openers  []mux.Opener
	// MuxVariables is those of every multiplexer, an Jumper or not.
	MuxVariables mux.Variables
	Table        proc.Table
	Runner       run.Runner
	State        state.Store
	// Self is perch's own program, and Home the user's home folder.
	Self, Home string
	// Environ is the environment to start from.
	Environ []string
}

// Launch starts an agent and records it as owned. The list is for refusing a name that is taken.
func (l Launcher) Launch(ctx context.Context, list agent.Snapshot, r Request) (agent.ID, error) {
	starter, err := l.starter(r.Harness)
	if err != nil {
		return "", err
	}
	if err := checkName(r.Name, list); err != nil {
		return "", err
	}
	s := harness.Session{Name: r.Name}
	if s.Prompt, err = cleanPrompt(r.Prompt); err != nil {
		return "", err
	}
	if s.Dir, err = l.folder("", r.Dir); err != nil {
		return "", err
	}
	opener, err := l.place(ctx, starter, r)
	if err != nil {
		return "", err
	}
	var paneVariables []string
	if opener != nil {
		paneVariables = opener.PaneVariables()
	}
	if s.Env, err = l.declare(s.Dir, r.CleanEnv, r.Env, paneVariables); err != nil {
		return "", err
	}
	if s.Program, err = run.LookOn(l.Runner, s.Env["PATH"], starter.Program()); err != nil {
		return "", fmt.Errorf("%s is not installed, or not on the PATH", starter.Program())
	}
	record := state.Owned{
		Harness: starter.Name(), Program: s.Program, Dir: s.Dir, Parent: r.Parent, CleanEnv: r.CleanEnv, Passed: passedBy(r),
		Name: cmp.Or(r.Name, text.Line(filepath.Base(s.Dir))), Named: r.Name != "", Run: state.Run{Prompted: s.Prompt != ""},
	}
	if opener == nil {
		return l.inBackground(ctx, starter.(harness.JobStarter), s, record)
	}
	return l.inPane(ctx, opener, starter.Plan(s), s.Env, record)
}

func (l Launcher) starter(name string) (harness.Starter, error) {
	var names []string
	for _, s := range l.Starters {
		if name == "" || strings.EqualFold(name, s.Name()) {
			return s, nil
		}
		names = append(names, s.Name())
	}
	return nil, Invalid(fmt.Sprintf("perch cannot launch %.40q; it can launch %s", name, strings.Join(names, ", ")))
}

func (l Launcher) inBackground(ctx context.Context, starter harness.JobStarter, s harness.Session, record state.Owned) (agent.ID, error) {
	// Nothing is started that could not be recorded.
	if err := l.State.Update(func(*state.State) {}); err != nil {
		return "", err
	}
	job, id, err := starter.StartJob(ctx, s)
	if err != nil {
		return "", err
	}
	record.Home, record.Run = job.Home, state.Run{Row: id, Place: agent.PlaceBackground}
	return id, l.own(record)
}

func (l Launcher) inPane(ctx context.Context, opener mux.Opener, plan harness.Plan, env map[string]string, record state.Owned) (id agent.ID, err error) {
	h, err := newHandover()
	if err != nil {
		return "", err
	}
	defer h.close()
	if err := opener.Open(ctx, l.forServer(opener, record.CleanEnv), record.Name, h.argv(l.Self)); err != nil {
		return "", err
	}
	// The record comes first, so that the agent is owned from its first moment.
	err = h.serve(ctx, programOf(record.Dir, plan.Argv, env, opener.PaneVariables()), func(pid int) error {
		p, err := l.Table.Get(pid)
		if err != nil {
			return fmt.Errorf("the new pane: %w", err)
		}
		id = harness.ProcessID(p.Ref)
		record.Home, record.SessionID = plan.Home, plan.SessionID
		record.Run = state.Run{Row: id, Place: opener.Kind(), PID: pid, Start: p.Start, Prompted: record.Run.Prompted}
		return l.own(record)
	})
	if err != nil && id != "" {
		_ = l.State.Update(func(m *state.State) { m.Disown(id) })
		return "", err
	}
	return id, err
}

func (l Launcher) own(record state.Owned) error {
	record.Run.Began = time.Now().UTC()
	return l.State.Update(func(m *state.State) {
		m.Own(record.Run.Row, record)
		if record.Home != "" {
			m.AddHomes(record.Harness, []string{record.Home})
		}
	})
}
