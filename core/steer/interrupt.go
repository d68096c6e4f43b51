package steer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/text"
)

// Interrupt stops the turn, and returns once it has. A program may put the interrupted message
// back in its box, where it would block the next: that one is erased, and returned.
func (g Gate) Interrupt(ctx context.Context, a agent.Agent) (withdrawn string, err error) {
	err = g.write(ctx, a, func(h *hold) error {
		if err := h.begin(ctx); err != nil {
			return err
		}
		before, err := h.interrupt(ctx)
		if err != nil {
			return err
		}
		shown := h.screen
		if err := h.awaitRest(ctx); err != nil {
			return err
		}
		if before.Shows == harness.ShowsBox && before.Box.Draft == "" && h.keys.Erase != "" {
			withdrawn = h.withdraw(ctx, shown)
		}
		return nil
	})
	return withdrawn, err
}

func (h *hold) midTurn() bool {
	return h.agent.State == agent.Working || h.agent.State == agent.Waiting && h.agent.Need != agent.NeedDialog && !h.agent.Local.AsksInWords
}

func (h *hold) interrupt(ctx context.Context) (harness.View, error) {
	// The record of a turn that has only just begun trails it.
	if !h.midTurn() {
		if err := errors.Join(sleep(ctx, recordLag), h.refresh(ctx)); err != nil {
			return harness.View{}, err
		}
	}
	view, _, err := h.await(ctx, drawWait, known)
	if err == nil && view.Shows == harness.ShowsPrompt {
		if err = sleep(ctx, h.keys.Settle); err == nil {
			view, err = h.look(ctx)
		}
	}
	switch {
	case err != nil:
		return view, err
	case !h.midTurn() && !view.Box.Busy:
		return view, fmt.Errorf("it is %s, with no turn to interrupt", h.agent.State)
	case view.Shows == harness.ShowsPrompt && h.keys.Cancel != "":
		return view, h.press(ctx, h.keys.Cancel)
	case view.Shows != harness.ShowsBox:
		return view, h.unknownScreen()
	case h.keys.InterruptClears && view.Box.Draft != "":
		return view, ToOpen(h.agent, "its input box holds a draft, which the interrupt would erase")
	}
	return view, h.interruptFrom(ctx, view.Box)
}

// interruptFrom types no further once the box has gone. Whether the turn stopped is for the caller to see.
func (h *hold) interruptFrom(ctx context.Context, box harness.Box) error {
	if box.LeaveMode != "" {
		if err := h.press(ctx, box.LeaveMode); err != nil {
			return err
		}
		now, left, err := h.await(ctx, effectWait, func(v harness.View) bool { return v.Box.LeaveMode == "" })
		if err != nil || !left || now.Shows != harness.ShowsBox {
			return err
		}
	}
	for i, key := range h.keys.Interrupt {
		if i > 0 {
			if err := sleep(ctx, h.keys.Pause); err != nil {
				return err
			}
			if now, err := h.look(ctx); err != nil || now.Shows != harness.ShowsBox {
				return err
			}
		}
		if err := h.press(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// awaitRest also takes a new turn for the end of the old one: a queued message starts one at once.
func (h *hold) awaitRest(ctx context.Context) error {
	before := h.agent
	for began := time.Now(); time.Since(began) < effectWait; {
		if err := errors.Join(sleep(ctx, 4*pollEvery), h.refresh(ctx)); err != nil {
			return err
		}
		view, err := h.look(ctx)
		if err != nil {
			return err
		}
		nextTurn := h.agent.State == agent.Working && h.agent.Since.After(before.Since) && time.Since(began) > drawWait
		if !h.midTurn() && !view.Box.Busy || nextTurn {
			return nil
		}
	}
	return ToOpen(h.agent, "it was told to stop, and has not")
}

// withdraw erases only text that was on the screen before the interrupt, and so is nobody's new draft.
func (h *hold) withdraw(ctx context.Context, shownBefore string) string {
	view, err := h.look(ctx)
	message := view.Box.Draft
	for err == nil && view.Box.Draft != "" {
		left := view.Box.Draft
		if !strings.Contains(unwrapped(shownBefore), unwrapped(left)) || h.press(ctx, h.keys.Erase) != nil {
			return ""
		}
		var shrunk bool
		if view, shrunk, err = h.await(ctx, drawWait, func(v harness.View) bool { return v.Box.Draft != left }); !shrunk {
			return ""
		}
	}
	return text.Block(message)
}
