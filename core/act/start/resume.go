package start

import (
	"context"
	"errors"
	"fmt"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/run"
)

// Revival is a resume that has been checked as far as it can be without starting anything.
type Revival struct {
	id     agent.ID
	record state.Owned
	opener mux.Opener
	argv   []string
	env    map[string]string
	how    harness.Resumption
}

// Resume continues an owned agent's conversation under the same id. With no place given, it takes the last one if that is there.
func (l Launcher) Resume(ctx context.Context, list agent.Snapshot, a agent.Agent, place agent.PlaceKind) error {
	stored, err := l.State.Load()
	if err != nil {
		return err
	}
	record, owned := stored.Owned[a.ID]
	switch {
	case a.PID != 0 || a.Local.Job == nil && !a.State.Ended():
		return fmt.Errorf("it is still running; `perch open %s` goes to it", a.ID)
	case a.Local.Job != nil:
		return l.resumeJob(ctx, a, place)
	case !owned:
		return errors.New("perch only watched it, and resumes only the agents that it launched or adopted")
	}
	r, err := l.prepare(ctx, list, a.ID, record, place)
	if err != nil {
		return err
	}
	return l.Revive(ctx, r, nil)
}

func (l Launcher) resumeJob(ctx context.Context, a agent.Agent, place agent.PlaceKind) error {
	starter, _ := l.starter(a.Harness)
	resumer, can := starter.(harness.JobResumer)
	switch {
	case !can:
		return fmt.Errorf("perch cannot resume the jobs of %s; `perch open %s` goes to it", a.Harness, a.ID)
	case place != "" && place != agent.PlaceBackground:
		return Invalid("a background job resumes in the background; leave out --in")
	}
	_, err := l.Runner.Output(ctx, resumer.ResumeJob(a))
	return err
}

func (l Launcher) resumer(name string) (harness.Starter, harness.Resumer, error) {
	starter, _ := l.starter(name)
	resumer, can := starter.(harness.Resumer)
	if !can {
		return nil, nil, fmt.Errorf("perch cannot resume the sessions of %s", name)
	}
	return starter, resumer, nil
}

func (l Launcher) prepare(ctx context.Context, list agent.Snapshot, id agent.ID, record state.Owned, place agent.PlaceKind) (Revival, error) {
	r := Revival{id: id, record: record}
	starter, resumer, err := l.resumer(record.Harness)
	if err != nil {
		return r, err
	}
	if _, err := l.folder("", record.Dir); err != nil {
		return r, err
	}
	c := harness.Conversation{ID: record.SessionID, Dir: record.Dir, Home: record.Home}
	if record.Named {
		c.Name = record.Name
	}
	if r.how = resumer.Resume(c); c.ID == "" || r.how.Missing {
		return r, noConversation(record.Dir)
	}
	for _, other := range list.Agents {
		if other.ID != id && other.PID != 0 && other.Harness == record.Harness && other.SessionID == c.ID {
			return r, fmt.Errorf("its conversation is open in %s; `perch open %s` goes there", other.Name, other.ID)
		}
	}
	if r.opener, err = l.paneFor(ctx, starter, place, record.Run.Place); err != nil {
		return r, err
	}
	if r.env, err = l.redeclare(record, r.opener.PaneVariables()); err != nil {
		return r, err
	}
	// The variable is set only if it must be: naming even the default folder can change where a program looks.
	s := harness.Session{Dir: record.Dir, Env: r.env}
	if starter.Plan(s).Home != record.Home {
		if delete(r.env, r.how.Variable); starter.Plan(s).Home != record.Home {
			r.env[r.how.Variable] = r.how.Value
		}
	}
	// An upgrade may have moved the program.
	if r.record.Program == "" || !l.runs(r.record.Program) {
		if r.record.Program, err = run.LookOn(l.Runner, r.env["PATH"], starter.Program()); err != nil {
			return r, fmt.Errorf("%s is not installed, or not on the PATH", starter.Program())
		}
	}
	r.argv = append([]string{r.record.Program}, r.how.Args...)
	return r, nil
}

func (l Launcher) runs(program string) bool {
	_, err := l.Runner.Look(program)
	return err == nil
}

func noConversation(dir string) error {
	return fmt.Errorf("it has no saved conversation to continue; `perch new %s` starts one", dir)
}

func (l Launcher) paneFor(ctx context.Context, starter harness.Starter, wanted, last agent.PlaceKind) (mux.Opener, error) {
	if wanted == "" {
		if opener, err := l.place(ctx, starter, Request{Place: last}); err == nil && opener != nil {
			return opener, nil
		}
	}
	opener, err := l.place(ctx, starter, Request{Place: wanted})
	if err == nil && opener == nil {
		err = errors.New("a conversation resumes only in a multiplexer")
	}
	return opener, err
}

// Revive carries out a revival. A session that still runs is ended by vacate, once the new pane stands ready.
func (l Launcher) Revive(ctx context.Context, r Revival, vacate func() error) error {
	h, err := newHandover()
	if err != nil {
		return err
	}
	defer h.close()
	if err := r.opener.Open(ctx, l.forServer(r.opener, r.record.CleanEnv), r.record.Name, h.argv(l.Self)); err != nil {
		return err
	}
	return h.serve(ctx, programOf(r.record.Dir, r.argv, r.env, r.opener.PaneVariables()), func(pid int) error {
		if vacate != nil {
			if err := l.takeOver(r, vacate); err != nil {
				return err
			}
		}
		p, err := l.Table.Get(pid)
		if err != nil {
			return fmt.Errorf("the new pane: %w", err)
		}
		next := r.record
		next.Run = state.Run{Row: harness.ProcessID(p.Ref), Place: r.opener.Kind(), PID: pid, Start: p.Start, Began: time.Now().UTC()}
		// Of two clicks, only the first finds the run that it set out from.
		overtaken := errors.New("it has just been resumed or forgotten")
		err = l.State.Update(func(m *state.State) {
			if stored, ok := m.Owned[r.id]; ok && stored.Run.Row == r.record.Run.Row {
				m.Owned[r.id], overtaken = next, nil
			}
		})
		if err != nil {
			return err
		}
		return overtaken
	})
}
