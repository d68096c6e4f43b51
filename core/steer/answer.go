package steer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/text"
)

// Answer is a choice on the prompt that has that fingerprint.
type Answer struct {
	Fingerprint string
	// Numbers has one entry, unless the prompt takes several.
	Numbers []int
	// Text is a free answer, or the reason for a refusal.
	Text string
	// Dialogs lets it answer the program's own dialogs too, such as folder trust.
	Dialogs bool
	// Barred, if set, is why the caller may not choose what grants anything.
	Barred string
}

// Answered is an answer that the agent took.
type Answered struct {
	// Labels are those of the chosen options, or the start of a free answer.
	Labels []string
	// Next is the following question of the same set, if there is one.
	Next *Prompt
}

// Answer chooses, and returns once the prompt has closed.
func (g Gate) Answer(ctx context.Context, a agent.Agent, answer Answer) (done Answered, err error) {
	err = g.write(ctx, a, func(h *hold) error {
		done, err = h.answer(ctx, answer.Text, func(v harness.View) ([]harness.Option, error) {
			if h.fingerprint(v.Prompt) != strings.TrimSpace(answer.Fingerprint) {
				return nil, errChanged
			}
			if (v.Shows == harness.ShowsDialog || h.agent.Need == agent.NeedDialog) && !answer.Dialogs {
				return nil, ToOpen(a, "this dialog is for a person to answer")
			}
			return answer.pick(v.Prompt)
		})
		return err
	})
	return done, err
}

func (a Answer) pick(p harness.Prompt) (chosen []harness.Option, err error) {
	numbers := slices.Compact(slices.Sorted(slices.Values(a.Numbers)))
	if len(numbers) == 0 || len(numbers) > 1 && !p.Multiple {
		return nil, errors.New("this prompt takes one option")
	}
	fields := 0
	for _, n := range numbers {
		o, found := numbered(p, n)
		switch {
		case !found:
			return nil, fmt.Errorf("the prompt has no option %d", n)
		case o.Effect.Grants() && a.Barred != "":
			return nil, errors.New(a.Barred)
		case o.Text == harness.NeedsText && a.Text == "":
			return nil, fmt.Errorf("option %d (%s) needs text", n, text.Line(o.Label))
		case len(numbers) > 1 && !o.Tickable:
			return nil, fmt.Errorf("option %d (%s) can only be chosen alone", n, text.Line(o.Label))
		case o.Text != harness.NoText:
			fields++
		}
		chosen = append(chosen, o)
	}
	if a.Text != "" && fields != 1 {
		return nil, errors.New("that option takes no text")
	}
	return chosen, nil
}

// Decide allows once or denies that approval, and no later one.
func (g Gate) Decide(ctx context.Context, a agent.Agent, ask agent.Ask, allow bool) error {
	return g.write(ctx, a, func(h *hold) error {
		_, err := h.answer(ctx, "", func(v harness.View) ([]harness.Option, error) {
			if now, asks := h.agent.Ask(); !asks || now != ask {
				return nil, errors.New("it has moved on to another prompt")
			}
			command, brief := ask.Call.Brief()
			if allow && (!brief || v.Prompt.Partial) || brief && !wraps(v.Prompt.Subject, command) {
				return nil, ToOpen(a, "its screen does not show that very command")
			}
			if allow {
				return only(v.Prompt, harness.Allows)
			}
			return only(v.Prompt, harness.Denies)
		})
		return err
	})
}

// Trust accepts the folder-trust dialog, if that is what the screen shows. The agent need not be listed yet.
func (g Gate) Trust(ctx context.Context, a agent.Agent) error {
	return g.write(ctx, a, func(h *hold) error {
		if err := h.reach(ctx); err != nil {
			return err
		}
		view, _, err := h.await(ctx, drawWait, known)
		if err != nil {
			return err
		}
		chosen, err := only(view.Prompt, harness.Trusts)
		if err != nil || view.Shows != harness.ShowsDialog {
			return ToOpen(a, "its screen does not show the folder-trust dialog")
		}
		c := choice{hold: h, prompt: view.Prompt, unlisted: true}
		_, err = c.make(ctx, chosen, "")
		return err
	})
}

func (h *hold) answer(ctx context.Context, reply string, pick func(harness.View) ([]harness.Option, error)) (done Answered, err error) {
	if reply != "" {
		if reply, err = prepare(reply, h.keys, true); err != nil {
			return done, err
		}
	}
	if err := h.awaitRecords(ctx); err != nil {
		return done, err
	}
	if err := h.reach(ctx); err != nil {
		return done, err
	}
	view, err := h.prompt(ctx)
	if err != nil {
		return done, err
	}
	chosen, err := pick(view)
	if err != nil {
		return done, err
	}
	for _, o := range chosen {
		if o.Text == harness.NeedsText {
			o.Label = text.Cut(text.Line(reply), 80)
		}
		done.Labels = append(done.Labels, text.Line(o.Label))
	}
	c := choice{hold: h, prompt: view.Prompt}
	next, err := c.make(ctx, chosen, reply)
	if err != nil || next == nil {
		return done, err
	}
	// The last answer of a set leads to a review, and a refusal may lead to a page for its reason. Neither has anything new to decide.
	if handIn, err := only(*next, harness.Submits); err == nil {
		c.prompt = *next
		_, err = c.make(ctx, handIn, "")
		return done, err
	}
	done.Next = new(h.describe(*next))
	return done, nil
}

func numbered(p harness.Prompt, number int) (harness.Option, bool) {
	for _, o := range p.Options {
		if o.Number == number {
			return o, true
		}
	}
	return harness.Option{}, false
}

// only returns the one option with that effect that needs no text.
func only(p harness.Prompt, effect harness.Effect) ([]harness.Option, error) {
	found := slices.DeleteFunc(slices.Clone(p.Options), func(o harness.Option) bool { return o.Effect != effect || o.Text == harness.NeedsText })
	if len(found) != 1 {
		return nil, errors.New("its prompt has no option that plainly says so")
	}
	return found, nil
}
