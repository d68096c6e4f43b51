package steer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

// firstPromptWaits keeps a later message from overtaking the first.
const firstPromptWaits obstacle = "its first prompt has to go in before it"

// FirstPrompt is the prompt that an agent was launched with.
type FirstPrompt struct {
	Text string
	// TypedAt is when an earlier try typed something, if one did: the person may have submitted that since.
	TypedAt time.Time
	// Submitting is called before each key that may submit the text. Until then, it is safe to try again.
	Submitting func()
	// Offer, if set, is the file from which the agent's editor takes the text. It is then pasted only where the terminal cannot be reserved.
	Offer string
}

// SendFirst is Send for a first prompt, which is never refused for its wording.
func (g Gate) SendFirst(ctx context.Context, a agent.Agent, prompt FirstPrompt) error {
	d := delivery{writer: g.writerFor(a), first: true, pastedAt: prompt.TypedAt, submitting: prompt.Submitting, offer: prompt.Offer}
	defer d.close()
	var err error
	d.text, err = applyRules(asText(strings.TrimSpace(prompt.Text), d.keys), d.keys, false)
	if err == nil {
		err = d.complete(ctx, 0)
	}
	if err == nil {
		d.awaitRecord(ctx)
	}
	return d.asRefusal(ctx, err)
}

// byEditor needs the terminal to be reserved, since the screen cannot vouch for such a text: Claude Code 2.1 draws only parts of it.
func (d *delivery) byEditor() bool { return d.offer != "" && d.release != nil }

// editorFilled reports whether the editor has taken the offer, and the box has text. Nobody else can have typed since that was empty.
func (d *delivery) editorFilled(v harness.View) bool {
	if !d.byEditor() || v.Shows != harness.ShowsBox || v.Box.Draft == "" {
		return false
	}
	_, err := os.Lstat(d.offer)
	return errors.Is(err, fs.ErrNotExist)
}

// enter presses the keys that put the text in the box. An offer stands until withdraw empties it.
func (d *delivery) enter(ctx context.Context) (withdraw func(), err error) {
	if !d.byEditor() {
		return func() {}, d.press(ctx, paste(d.text, d.keys))
	}
	// An editor that starts late must find an offer, or it would run the person's own. One that stays goes with the prompt's own file.
	withdraw = func() { _ = os.Truncate(d.offer, 0) }
	if err := files.Replace(d.offer, []byte(d.text), 0o600); err != nil {
		return withdraw, err
	}
	return withdraw, d.press(ctx, d.keys.Editor.Key)
}

// asText changes what a program would run just enough: `exit` becomes `exit.`, and `/init` becomes `\/init`.
func asText(prompt string, keys harness.Keys) string {
	refused := func(text string) bool {
		return slices.ContainsFunc(keys.Rules, func(rule harness.TextRule) bool { return rule.Refusal != "" && rule.Matches(text) })
	}
	switch {
	case prompt == "" || !refused(prompt):
		return prompt
	case !refused(prompt + "."):
		return prompt + "."
	}
	return `\` + prompt
}
