package desktop

import (
	"context"
	"errors"
	"fmt"

	"perch/core/agent"
)

// ErrUnchecked is Confirm's answer when an emulator was asked to raise its own window, and the desktop does not show whether it did.
var ErrUnchecked = errors.New("its terminal was asked to come to the front, and perch cannot see whether it did")

// Confirm looks afresh at what a Raise came to. It returns an agent.Miss if another window or tab has the keyboard, and any
// other error if that cannot be told. It does not repeat what Raise has said already, in its error or its note.
func (s *Survey) Confirm(ctx context.Context, e Emulator, raised Raised) error {
	if e.Reach == Windowless {
		e = e.throughFallback(ctx)
	}
	switch {
	case e.Reach != Windowed && raised.byToken:
		return ErrUnchecked
	case e.Reach != Windowed:
		return nil
	}
	now := &screen{System: e.screen.System}
	now.list(ctx)
	active, found := now.active()
	switch {
	case now.err != nil:
		return now.err
	case !found && now.AppsOnly:
		return errors.New("the system names no window as being in front")
	case active.PID == e.App.PID && raised.byToken && raised.Window.ID == "":
		return ErrUnchecked
	case active.PID != e.App.PID, raised.Note == "" && active.ID != raised.Window.ID:
		return agent.Miss(fmt.Sprintf("its window of %s did not come to the front", e.appName()))
	}
	t := s.tabOf(e)
	if t == nil || s.alone(e) {
		return nil
	}
	// A tab that was dragged to another window is not among those that its first window answers for.
	if t.identity().perWindow && !raised.TabChosen {
		return nil
	}
	scripted, isScripted := t.(rememberingTab)
	if isScripted {
		scripted.forgetFront()
	}
	front, err := t.front(ctx)
	switch {
	case err != nil && raised.Note == "" && !isScripted: // a script has itself reported the tab as shown
		return err
	case err == nil && front != "" && front != t.identity().id:
		return agent.Miss(fmt.Sprintf("%s shows another tab%s", e.appName(), specOf(e.App.Name).missAdvice))
	}
	return nil
}

// rememberingTab is a tab whose front is costly, and so repeats its last answer until the person does something.
type rememberingTab interface{ forgetFront() }

var _ rememberingTab = scriptedTab{}

func (t scriptedTab) forgetFront() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if said := t.obeying[t.app]; said != nil {
		said.front = frontAnswer{}
	}
}
