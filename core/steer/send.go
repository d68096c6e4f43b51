package steer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// Message is text for an agent's input box.
type Message struct {
	Text string
	// Raw lets the program run it as one of its own commands.
	Raw bool
}

// Send submits a message, and returns once the agent has taken it. Queued says that a turn was under way.
func (g Gate) Send(ctx context.Context, a agent.Agent, m Message) (queued bool, err error) {
	err = g.write(ctx, a, func(h *hold) error {
		clean, err := prepare(m.Text, h.keys, m.Raw)
		if err != nil {
			return err
		}
		if err := h.begin(ctx); err != nil {
			return err
		}
		if left := h.keys.Recovery - time.Since(h.agent.Since); h.agent.State == agent.Idle && left > 0 {
			if err := errors.Join(sleep(ctx, min(left, h.keys.Recovery)), h.refresh(ctx)); err != nil {
				return err
			}
		}
		box, err := h.emptyBox(ctx)
		if err != nil {
			return err
		}
		queued = h.agent.State == agent.Working || box.Busy
		return h.submit(ctx, box, clean)
	})
	return queued, err
}

func (h *hold) submit(ctx context.Context, empty harness.Box, clean string) error {
	if err := h.press(ctx, paste(clean, h.keys)); err != nil {
		return err
	}
	inBox := func(v harness.View) bool {
		return v.Shows == harness.ShowsBox && (holds(v.Box.Field, clean) || empty.Littered && among(v.Box.Field, clean))
	}
	drawn := func(v harness.View) bool { return inBox(v) || asking(v) }
	view, shown, err := h.await(ctx, effectWait, drawn)
	// The pause runs from when the program took the text in, which on a busy machine is long after it was pasted.
	if shown && h.keys.Pause > 0 {
		if err = sleep(ctx, h.keys.Pause); err == nil {
			view, _, err = h.await(ctx, drawWait, drawn)
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("the text was pasted and not submitted: %w", err)
	case asking(view) || view.Box.Holding:
		return ToOpen(h.agent, "a prompt came up, so the text was not submitted and may be left in its box")
	case !inBox(view):
		return ToOpen(h.agent, "its box does not show the text as it was pasted, so it was not submitted")
	}
	if err := h.press(ctx, h.keys.Submit); err != nil {
		return fmt.Errorf("the text was pasted and not submitted: %w", err)
	}
	_, taken, err := h.await(ctx, effectWait, func(v harness.View) bool {
		return v.Shows != harness.ShowsBox || skeleton(v.Box.Draft) != skeleton(view.Box.Draft) || v.Box.Draft == ""
	})
	switch {
	case taken, errors.Is(h.listening(), errEnded): // a command may end it, and its pane with it
		return nil
	case err != nil:
		return fmt.Errorf("the text was submitted, and may not have been taken: %w", err)
	}
	return ToOpen(h.agent, "it did not take the text, which is still in its box")
}

func (h *hold) emptyBox(ctx context.Context) (harness.Box, error) {
	view, _, err := h.await(ctx, drawWait, known)
	switch {
	case err != nil:
		return view.Box, err
	case asking(view), view.Box.Holding, h.agent.State == agent.Waiting && !h.agent.Local.AsksInWords:
		return view.Box, fmt.Errorf("it is waiting at a prompt, where text and Enter would answer it; `perch prompt %s` shows it", h.agent.ID)
	case view.Shows != harness.ShowsBox:
		return view.Box, h.unknownScreen()
	case view.Box.Draft != "":
		return view.Box, ToOpen(h.agent, "its input box holds a draft")
	}
	return view.Box, nil
}
