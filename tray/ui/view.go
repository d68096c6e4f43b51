package ui

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/sys/text"
	"perch/core/term/frame"
	"perch/core/term/grid"
)

const (
	// linger is how long a view outlasts its last use.
	linger     = 15 * time.Second
	hangUpWait = 2 * time.Second
	// inputQueue is the writes that may wait for a program that is not reading.
	inputQueue = 4096
)

// view is a door's program on a terminal of the panel's size. Only the loop touches its fields.
type view struct {
	screen  *grid.Grid
	master  *os.File
	input   chan []byte
	hangUp  func()
	lingers bool
	// ends is zero while the view is in use.
	ends time.Time
}

func winsize(area frame.Rect) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(area.Width), Rows: uint16(area.Height)} //nolint:gosec // parts of a terminal's own size
}

func (s *session) startView(id agent.ID, door Door) error {
	command, area := door.Command, s.model.layout().content
	command.Env = append(command.Env, "TERM=xterm-256color", "COLORTERM=truecolor")
	command.Unset = slices.Concat(command.Unset, desktop.EmulatorMarkers(), []string{"COLUMNS", "LINES"})
	life, end := context.WithCancel(s.ctx)
	program, err := s.Prepare(life, command)
	if err != nil {
		end()
		return err
	}
	// It goes as when its window is closed, which takes no key.
	program.Cancel = func() error { return program.Process.Signal(syscall.SIGHUP) }
	program.WaitDelay = hangUpWait
	master, err := pty.StartWithSize(program, winsize(area))
	if err != nil {
		end()
		return err
	}
	v := &view{screen: grid.New(area.Width, area.Height), master: master, input: make(chan []byte, inputQueue), hangUp: end, lingers: door.Lingers}
	v.screen.SetColors(s.colors)
	s.views[id] = v
	go v.feed(life)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		for output := make([]byte, 32<<10); ; {
			n, err := master.Read(output)
			if err != nil {
				return
			}
			chunk := slices.Clone(output[:n])
			s.post(func() { s.show(id, v, chunk) })
		}
	}()
	s.spawn(func() func() {
		err := program.Wait()
		// Its last output says why it failed. A child that it left may hold the terminal for ever.
		select {
		case <-drained:
		case <-life.Done():
		case <-time.After(time.Second):
		}
		end()
		return func() { s.viewEnded(id, v, err) }
	})
	return nil
}

func (v *view) feed(life context.Context) {
	for {
		select {
		case input := <-v.input:
			_, _ = v.master.Write(input)
		case <-life.Done():
			return
		}
	}
}

// send ends a view whose program reads nothing, rather than give it some keys and not others.
func (v *view) send(input []byte) {
	if len(input) == 0 {
		return
	}
	select {
	case v.input <- input:
	default:
		slog.Warn("closing a view in perch ui", "reason", "its program reads no input")
		v.hangUp()
	}
}

func (v *view) resize(area frame.Rect) {
	if columns, rows := v.screen.Size(); columns != area.Width || rows != area.Height {
		v.screen.Resize(area.Width, area.Height)
		_ = pty.Setsize(v.master, winsize(area))
	}
}

func (s *session) inUse(id agent.ID, v *view) bool {
	return s.views[id] == v && s.model.agentIsOpen() && s.model.selected == id
}

func (s *session) show(id agent.ID, v *view, output []byte) {
	_, _ = v.screen.Write(output)
	effects := v.screen.TakeEffects()
	v.send(effects.Answers)
	if s.inUse(id, v) {
		s.forwardEffects(effects)
	}
}

func (s *session) viewEnded(id agent.ID, v *view, failure error) {
	_ = v.master.Close()
	if s.inUse(id, v) {
		a, _ := s.model.current()
		s.model.closed(time.Now())
		if failure != nil {
			slog.Warn("a view in perch ui ended", "agent", id, "error", failure)
			s.model.showError("The view of "+a.Name+" has closed", fmt.Errorf("%s (%w)", text.Fit(v.screen.Text(), 200), failure))
		}
	}
	if s.views[id] == v {
		delete(s.views, id)
	}
}

// updateViews ends the views whose time is up, and returns when the next one's will be.
func (s *session) updateViews(now time.Time) (due time.Time) {
	for id, v := range s.views {
		switch {
		case s.inUse(id, v):
			v.ends = time.Time{}
			v.resize(s.model.layout().content)
		case v.lingers && v.ends.IsZero():
			v.ends = now.Add(linger)
		case !v.ends.After(now):
			v.hangUp()
			delete(s.views, id)
			continue
		}
		due = agent.Earliest(due, v.ends)
	}
	return due
}
