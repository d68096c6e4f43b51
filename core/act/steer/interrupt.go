package steer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

// Interrupt stops the turn, and returns once it has. A program may put the interrupted message
// back in its box, where it would block the next: that one is erased, and returned.
func (g Gate) Interrupt(ctx context.Context, a agent.Agent) (withdrawn string, err error) {
	err = g.write(ctx, a, func(h *hold) error {
		if err := h.begin(ctx); err != nil {
			return err
		}
		before, err := h.turnToInterrupt(ctx)
		if err != nil {
			return err
		}
		shown := h.screen
		h.progress = "a key that interrupts may have been typed"
		if err := h.interrupt(ctx, before); err != nil {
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

// turnToInterrupt returns the screen of a turn that is under way.
func (h *hold) turnToInterrupt(ctx context.Context) (harness.View, error) {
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
	case view.Shows != harness.ShowsBox:
		return view, h.unknownScreen()
	}
	return view, nil
}

// interrupt goes on until the turn rests, since to cancel a prompt may only bring up the next, or let the turn carry on.
func (h *hold) interrupt(ctx context.Context, view harness.View) error {
	const mostRounds = 12
	for range mostRounds {
		var err error
		handIn, lacksIt := only(view.Prompt, agent.Submits)
		switch {
		case view.Shows == harness.ShowsBox:
			err = h.interruptFrom(ctx, view.Box)
		case lacksIt == nil && handIn[0].Editing:
			// The page that asks for the reason of a refusal goes back to the approval when it is cancelled.
			_, err = (&choice{hold: h, prompt: view.Prompt, unlisted: true}).make(ctx, handIn, "")
		default:
			err = h.press(ctx, h.keys.Cancel)
		}
		if err != nil {
			return err
		}
		next, err := h.awaitRest(ctx, view)
		if err != nil || next == nil {
			return err
		}
		view = *next
	}
	return ToOpen(h.agent, "it was told to stop, and keeps asking")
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
	if box.Interrupt != "" {
		return h.press(ctx, box.Interrupt)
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

// awaitRest returns no screen once the turn rests, and else one that needs a further key.
// It also takes a new turn for the end of the old one: a queued message starts one at once.
func (h *hold) awaitRest(ctx context.Context, pressedOn harness.View) (*harness.View, error) {
	before := h.agent
	for began := time.Now(); time.Since(began) < effectWait; {
		if err := errors.Join(sleep(ctx, 4*pollEvery), h.refresh(ctx)); err != nil {
			return nil, err
		}
		view, err := h.look(ctx)
		if err != nil {
			return nil, err
		}
		lasts := time.Since(began) > drawWait
		another := view.Prompt.Text != pressedOn.Prompt.Text || h.agent.WaitID != before.WaitID && h.agent.State == agent.Waiting
		switch {
		case view.Shows == harness.ShowsPrompt && another && h.keys.Cancel != "":
			return &view, sleep(ctx, h.keys.Settle)
		case view.Shows != harness.ShowsPrompt && !h.midTurn() && !view.Box.Busy:
			return nil, nil
		case lasts && view.Box.Busy && asking(pressedOn) && len(h.messagesSince(ctx, began)) == 0:
			return &view, nil
		case lasts && h.agent.State == agent.Working && h.agent.Since.After(before.Since):
			return nil, nil
		}
	}
	return nil, ToOpen(h.agent, "it was told to stop, and has not")
}

// withdraw erases only text that was on the screen before the interrupt, and so is nobody's new draft.
func (h *hold) withdraw(ctx context.Context, shownBefore string) string {
	view, err := h.look(ctx)
	message := view.Box.Draft
	for err == nil && view.Box.Draft != "" {
		left := view.Box.Draft
		if !strings.Contains(harness.Unwrapped(shownBefore), harness.Unwrapped(left)) || h.press(ctx, h.keys.Erase) != nil {
			return ""
		}
		var shrunk bool
		if view, shrunk, err = h.await(ctx, drawWait, func(v harness.View) bool { return v.Box.Draft != left }); !shrunk {
			return ""
		}
	}
	// A screen reader's mode repeats what was erased for some seconds, which hides that the box is empty.
	if message != "" {
		_, _, _ = h.await(ctx, effectWait, known)
	}
	return text.Block(message)
}
