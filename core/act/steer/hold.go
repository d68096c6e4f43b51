package steer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/term/grid"
)

const (
	pollEvery = 25 * time.Millisecond
	// drawWait is how long a screen gets to catch up with the agent's state, before anything is typed.
	drawWait = 2 * time.Second
	// effectWait is how long input gets to show its effect, on a busy machine.
	effectWait = 10 * time.Second
	// stallWait is how long a multiplexer that has stopped answering gets to come back, once something may have been typed.
	stallWait = 30 * time.Second
)

// hold is one visit to an agent's terminal.
type hold struct {
	Gate
	program harness.Steering
	keys    harness.Keys
	// agent is as of the last refresh. Its process never changes.
	agent    agent.Agent
	terminal mux.Typist
	detach   func()
	// release is set while the terminal is reserved.
	release func()
	// screen is the text of the last look, and inputOff is as of then.
	screen   string
	inputOff error
	typed    bool
	// progress says what has been typed so far. It ends the message of any failure.
	progress string
	// noticed is the last notice, which is not repeated.
	noticed string
}

func (g Gate) hold(a agent.Agent) *hold {
	h := &hold{Gate: g, program: g.Programs[a.Harness], agent: a}
	if h.program.Driver != nil {
		h.keys = h.program.Driver.Keys()
	}
	return h
}

func (h *hold) close() {
	if h.detach != nil {
		h.detach()
	}
}

func (h *hold) verdict(ctx context.Context, err error) error {
	switch {
	case err != nil && h.typed:
		return fmt.Errorf("%w (%s)", err, cmp.Or(h.progress, "a key may have been typed"))
	case err == nil, ctx.Err() != nil:
		return err
	}
	return &agent.Refusal{Reason: err.Error()}
}

func (h *hold) notice(message string) {
	if h.Notice != nil && message != h.noticed {
		h.noticed = message
		h.Notice(message)
	}
}

func (h *hold) noticeStall() {
	h.notice("Its terminal does not answer, and the keys may have been typed. Waiting to see what came of them.")
}

// reserve keeps everybody else's keys out of the terminal, where it can, until unreserve. It follows a look.
func (h *hold) reserve(ctx context.Context) (err error) {
	if h.inputOff != nil {
		return h.inputOff
	}
	if reserver, ok := h.terminal.(mux.Reserver); ok && h.release == nil {
		h.release, err = reserver.Reserve(ctx)
	}
	return err
}

func (h *hold) unreserve() {
	if h.release != nil {
		h.release()
		h.release = nil
	}
}

func (h *hold) ref() proc.Ref { return proc.Ref{PID: h.agent.PID, Start: h.agent.Local.Start} }

// refresh learns the agent's present state.
func (h *hold) refresh(ctx context.Context) error {
	list, err := h.List(ctx)
	if err != nil {
		return err
	}
	now, listed := list.Find(h.agent.ID)
	switch {
	case !listed || now.State.Ended():
		return errEnded
	case now.PID != h.agent.PID || now.Local.Start != h.agent.Local.Start:
		return errors.New("its process has changed; try again")
	}
	h.agent = now
	return nil
}

// begin refreshes, and finds the keyboard.
func (h *hold) begin(ctx context.Context) error {
	if err := h.refresh(ctx); err != nil {
		return err
	}
	return h.reach(ctx)
}

func (h *hold) reach(ctx context.Context) error {
	if err := h.reachable(); err != nil || h.terminal != nil {
		return err
	}
	if h.agent.Local.Job != nil {
		return h.attach(ctx)
	}
	subject, err := mux.SubjectOf(h.Table, h.agent)
	if err != nil {
		return errEnded
	}
	pane, err := h.Muxes.Locate(ctx, subject)
	if errors.Is(err, mux.ErrOutside) {
		return ToOpen(h.agent, "it runs in no multiplexer, so only its own window can type into it")
	} else if err != nil {
		return err
	}
	typist, ok := pane.(mux.Typist)
	if !ok {
		return ToOpen(h.agent, fmt.Sprintf("perch cannot type safely into a pane of %s", pane.Place().Kind))
	}
	h.terminal = typist
	return nil
}

func (h *hold) reachable() error {
	switch a := h.agent; {
	case a.Place.Kind == agent.PlaceHeadless:
		return errors.New("it is a scripted run, with no keyboard of its own")
	case a.Place.Kind == agent.PlaceApp:
		return ToOpen(a, "it runs in an app, with no terminal")
	case h.program.Driver == nil:
		return ToOpen(a, "perch cannot read the screens of "+a.Harness)
	case a.Local.Job != nil && h.program.Jobs == nil:
		return ToOpen(a, "it has no screen until a terminal opens it")
	case a.Local.Job != nil && a.PID == 0:
		return ToOpen(a, "the job is not running, and attaching would start it again")
	}
	return h.listening()
}

// listening checks that what is typed on the agent's terminal goes to the agent.
func (h *hold) listening() error {
	p, err := proc.Find(h.Table, h.ref())
	switch {
	case err != nil:
		return errEnded
	case p.Suspended:
		return ToOpen(h.agent, "it is suspended")
	case !p.InForeground():
		return ToOpen(h.agent, "another program has its terminal")
	}
	if guest, found := proc.Guest(h.Table, p); found {
		return ToOpen(h.agent, "it has handed its terminal to "+guest.Name)
	}
	return nil
}

// capture outwaits a stall once something has been typed, so that the outcome can be told.
func (h *hold) capture(ctx context.Context) (mux.Screen, error) {
	for began := time.Now(); ; {
		screen, err := h.terminal.Look(ctx)
		if err == nil || !h.typed || time.Since(began) > stallWait || h.ended() || sleep(ctx, 4*pollEvery) != nil {
			return screen, err
		}
		if time.Since(began) > drawWait {
			h.noticeStall()
		}
	}
}

func (h *hold) ended() bool { return errors.Is(h.listening(), errEnded) }

func (h *hold) look(ctx context.Context) (harness.View, error) {
	screen, err := h.capture(ctx)
	if err != nil {
		return harness.View{}, err
	}
	display := harness.Display{Grid: grid.FromCapture(screen.Capture), CursorKnown: screen.Cursor != nil}
	if display.CursorKnown {
		_, _ = fmt.Fprintf(display, "\x1b[%d;%dH", screen.Cursor.Row+1, screen.Cursor.Column+1)
	}
	h.screen, h.inputOff = display.Text(), screen.InputOff
	return h.program.Driver.View(display), nil
}

// await looks until the screen is as expected or patience runs out, and returns the last view.
func (h *hold) await(ctx context.Context, patience time.Duration, expected func(harness.View) bool) (view harness.View, met bool, err error) {
	for deadline := time.Now().Add(patience); ; {
		if view, err = h.look(ctx); err != nil {
			return view, false, err
		}
		if met = expected(view); met || time.Now().After(deadline) {
			return view, met, nil
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return view, false, err
		}
	}
}

// press is the only place that types. Its caller has just looked at the screen.
func (h *hold) press(ctx context.Context, key harness.Key) error {
	if err := errors.Join(ctx.Err(), h.listening(), h.inputOff); err != nil {
		return err
	}
	h.typed = true
	ctx, cancel := context.WithTimeoutCause(ctx, stallWait, errors.New("its terminal does not answer"))
	defer cancel()
	result := make(chan error, 1)
	go func() { result <- h.terminal.Type(ctx, string(key)) }()
	for slow := time.After(drawWait); ; {
		select {
		case <-slow:
			h.noticeStall()
		case err := <-result:
			if err != nil {
				return cmp.Or(context.Cause(ctx), err)
			}
			return nil
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func known(v harness.View) bool { return v.Shows != harness.ShowsOther }

// isSettled is false of a draft, which may be about to go: while Gemini CLI 0.72 runs a command such as /clear it
// draws no box, and the command's line in the conversation looks like one.
func isSettled(v harness.View) bool {
	return known(v) && (v.Shows != harness.ShowsBox || v.Box.Draft == "")
}

func asking(v harness.View) bool {
	return v.Shows == harness.ShowsPrompt || v.Shows == harness.ShowsDialog
}

func (h *hold) unknownScreen() error {
	return fmt.Errorf("its screen shows something else, such as a menu, a pager or an editor; `perch open %s` goes to it. If not, %s",
		h.agent.ID, harness.CannotRead(h.agent))
}
