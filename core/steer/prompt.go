package steer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"perch/core/agent"
	"perch/core/grid"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/text"
)

// recordLag is how far an agent's records may trail the start of a wait.
const recordLag = 500 * time.Millisecond

// Prompt is what an agent asks. Its JSON is a contract.
type Prompt struct {
	Text    string   `json:"text"`
	Options []Option `json:"options"`
	// Fingerprint stands for this block in this wait, and for no other.
	Fingerprint string `json:"fingerprint"`
	// Multiple is set when several options can be chosen.
	Multiple bool `json:"multiple,omitempty"`
	// Partial is set when the start of Text is off the screen, and the agent's records do not supply it.
	Partial bool `json:"partial,omitempty"`
}

// Option is one choice.
type Option struct {
	Number      int    `json:"number"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	Ticked      bool   `json:"ticked,omitempty"`
	// TakesText is set when it can go with a reason or an answer, and NeedsText when it must.
	TakesText bool           `json:"takes_text,omitempty"`
	NeedsText bool           `json:"needs_text,omitempty"`
	Effect    harness.Effect `json:"-"`
}

// Prompt reads what an agent asks. It types nothing, and attaches to nothing.
func (g Gate) Prompt(ctx context.Context, a agent.Agent) (Prompt, error) {
	h := g.hold(a)
	defer h.close()
	view, err := h.read(ctx)
	if err != nil {
		return Prompt{}, h.verdict(ctx, err)
	}
	return h.describe(view.Prompt), nil
}

// read has the same wait before and after the look, so the screen is that wait's.
func (h *hold) read(ctx context.Context) (view harness.View, err error) {
	if err := h.awaitRecords(ctx); err != nil {
		return view, err
	}
	if h.agent.Local.Job != nil && h.program.Replayer != nil {
		h.terminal, err = replayed{h.program.Replayer, h.agent}, h.reachable()
	} else {
		err = h.reach(ctx)
	}
	if err != nil {
		return view, err
	}
	if view, err = h.prompt(ctx); err != nil {
		return view, err
	}
	return view, h.sameWait(ctx)
}

// awaitRecords refreshes an agent that waits at a prompt, once its records have caught up.
func (h *hold) awaitRecords(ctx context.Context) error {
	err := h.refresh(ctx)
	if young := recordLag - time.Since(h.agent.Since); err == nil && h.agent.State == agent.Waiting && young > 0 {
		err = errors.Join(sleep(ctx, min(young, recordLag)), h.refresh(ctx))
	}
	switch {
	case err != nil:
		return err
	case h.agent.State != agent.Waiting:
		return fmt.Errorf("it is %s, not waiting at a prompt", h.agent.State)
	case h.agent.Local.AsksInWords:
		return fmt.Errorf("it asked in words, with no options; `perch read %s` shows them and `perch send` replies", h.agent.ID)
	}
	return nil
}

var errChanged = errors.New("the prompt has changed since it was read; read it again")

func (h *hold) sameWait(ctx context.Context) error {
	before := h.agent
	if err := h.refresh(ctx); err != nil {
		return err
	}
	if h.agent.WaitID != before.WaitID {
		return errChanged
	}
	return nil
}

func (h *hold) prompt(ctx context.Context) (harness.View, error) {
	view, shown, err := h.await(ctx, drawWait, asking)
	switch {
	case err != nil || shown:
		return view, err
	case view.Shows == harness.ShowsBox && (view.Box.Holding || view.Box.Draft != ""):
		return view, errors.New("its prompt is held back while someone types in its box; try again when they stop")
	}
	return view, ToOpen(h.agent, "its screen shows no prompt that perch can read")
}

func (h *hold) describe(p harness.Prompt) Prompt {
	told := Prompt{Text: p.Text, Fingerprint: h.fingerprint(p), Multiple: p.Multiple, Partial: p.Partial}
	// The records have what the pane cuts off or wraps, once the screen shows that they are of the same call.
	whole := h.agent.Local.Call.Text
	core := letters
	if h.agent.Local.Call.Command {
		core = unwrapped
	}
	if shown := core(p.Subject); shown != "" && (wraps(p.Subject, whole) || p.Partial && strings.Contains(core(whole), shown)) {
		told.Text, told.Partial = strings.Replace(p.Text, p.Subject, whole, 1), false
	}
	told.Text = text.Block(told.Text)
	for _, o := range p.Options {
		told.Options = append(told.Options, Option{
			Number: o.Number, Label: text.Line(o.Label), Description: text.Line(o.Description), Ticked: o.Ticked,
			TakesText: o.Text != harness.NoText, NeedsText: o.Text == harness.NeedsText, Effect: o.Effect,
		})
	}
	return told
}

// letters leaves out the marks and numbers that the rendering of prose changes.
func letters(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

// fingerprint leaves out the pending call, whose record can come seconds after the prompt on a busy machine.
func (h *hold) fingerprint(p harness.Prompt) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q%q%q", h.agent.ID, h.agent.WaitID, unwrapped(p.Text))
	for _, o := range p.Options {
		fmt.Fprintf(sum, "%d%q%q", o.Number, unwrapped(o.Label+o.Description), unwrapped(o.Draft))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// replayed is a job's screen without a client. It implements mux.Typist, and takes no input.
type replayed struct {
	harness.Replayer
	job agent.Agent
}

func (r replayed) Look(ctx context.Context) (mux.Screen, error) {
	recording, err := r.Replay(ctx, r.job)
	if err != nil {
		return mux.Screen{}, err
	}
	screen := grid.New(recording.Columns, recording.Rows)
	_, err = screen.Write(recording.Output)
	return mux.Screen{Capture: screen.Styled()}, err
}

func (replayed) Type(context.Context, string) error { return errors.New("a recording takes no input") }
