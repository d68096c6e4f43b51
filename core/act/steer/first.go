package steer

import (
	"context"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// firstPromptWaits keeps a later message from overtaking the first.
const firstPromptWaits obstacle = "its first prompt has to go in before it"

// SendFirst is Send for the prompt that an agent was launched with, which is never refused for its wording.
// It calls submitting before each key that may submit the text. Until then, it is safe to try again.
// TypedAt is when an earlier try typed something, if one did: the person may have submitted that since.
func (g Gate) SendFirst(ctx context.Context, a agent.Agent, prompt string, typedAt time.Time, submitting func()) error {
	d := delivery{writer: g.writerFor(a), first: true, pastedAt: typedAt, submitting: submitting}
	defer d.close()
	var err error
	d.text, err = applyRules(asText(strings.TrimSpace(prompt), d.keys), d.keys, false)
	if err == nil {
		err = d.complete(ctx, 0)
	}
	if err == nil {
		d.awaitRecord(ctx)
	}
	return d.asRefusal(ctx, err)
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
