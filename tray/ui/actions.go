package ui

import (
	"context"
	"os/exec"
	"time"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/sys/run"
	"perch/core/term/grid"
	"perch/core/term/keys"
)

// Actions is what the cockpit asks of the rest of perch. Each runs off the loop, but for Prepare.
type Actions struct {
	Peek func(context.Context, agent.Agent) (*grid.Grid, error)
	Read func(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error)
	// Open returns the way to show an agent in the panel, or else brings its own pane forward.
	Open func(context.Context, agent.Snapshot, agent.Agent) (Door, error)
	// Seen marks what an agent has done so far as seen.
	Seen         func(agent.Agent) error
	PlanAdoption func(context.Context, agent.Snapshot, agent.Agent) (act.Adoption, error)
	Adopt        func(context.Context, act.Adoption) (agent.Agent, error)
	Prepare      func(context.Context, run.Command) (*exec.Cmd, error)
}

// Door is how an agent opens.
type Door struct {
	// Command shows it in a terminal. It is empty if the agent was brought forward instead, and then there may be a Note.
	Command run.Command
	Note    string
	// Lingers keeps the command running for a while after its use, since it is slow to start.
	Lingers bool
}

func (s *session) handle(event keys.Event) {
	m, now := &s.model, time.Now()
	if colors, told := event.(keys.Colors); told {
		s.colors = grid.Colors(colors)
	}
	does, forwarded := m.input(event, now)
	a, _ := m.current()
	switch v := s.views[m.selected]; does {
	case verbNone:
	case verbQuit:
		s.quit()
	case verbRefresh:
		s.painter.Forget()
		s.pacer.refresh(now)
	case verbOpen:
		s.open(a)
	case verbForward:
		v.send(forwarded.Encode(v.screen.Modes()))
	case verbLeave:
		if m.mode == inside {
			v.send(keys.Focus(false).Encode(v.screen.Modes()))
			s.seen(a)
		}
		s.attempt++
		m.leave()
	case verbPlanAdoption:
		s.planAdoption(a)
	case verbAdopt:
		s.adopt(s.adoption)
	}
}

func (s *session) seen(a agent.Agent) {
	if a.WantsAttention() {
		// A state file that cannot be written shows as a problem.
		s.spawn(func() func() { _ = s.Seen(a); return nil })
	}
}

func (s *session) open(a agent.Agent) {
	if v := s.views[a.ID]; v != nil {
		v.send(keys.Focus(true).Encode(v.screen.Modes()))
		s.seen(a)
		s.admit()
		return
	}
	s.attempt++
	m, list, attempt := &s.model, s.model.list, s.attempt
	s.spawn(func() func() {
		door, err := s.Open(s.ctx, list, a)
		return func() {
			if attempt != s.attempt {
				return
			}
			if err == nil && len(door.Command.Argv) > 0 {
				if err = s.startView(a.ID, door); err == nil {
					return
				}
			}
			if m.leave(); err != nil {
				m.complain("Cannot open "+a.Name, err)
			} else if m.say("Brought " + a.Name + " forward in its own terminal."); door.Note != "" {
				m.say(door.Note)
			}
		}
	})
}

// admit hands the keys to an opening view once it shows something.
func (s *session) admit() {
	m := &s.model
	if v := s.views[m.selected]; m.mode == opening && v != nil && v.screen.Text() != "" {
		m.mode, m.message = inside, ""
	}
}

func (s *session) planAdoption(a agent.Agent) {
	list := s.model.list
	s.spawn(func() func() {
		adoption, err := s.PlanAdoption(s.ctx, list, a)
		return func() {
			if err != nil {
				s.model.complain("Cannot adopt "+a.Name, err)
			} else if s.model.offer(a.ID, adoption.Terms()) {
				s.adoption = adoption
			}
		}
	})
}

func (s *session) adopt(adoption act.Adoption) {
	name := adoption.Agent.Name
	s.model.say("Adopting " + name + "…")
	s.spawn(func() func() {
		// Quitting must not leave it stopped halfway.
		_, err := s.Adopt(context.WithoutCancel(s.ctx), adoption)
		return func() {
			if s.model.say("Adopted " + name + "; Enter opens it here."); err != nil {
				s.model.complain("Cannot adopt "+name, err)
			}
		}
	})
}
