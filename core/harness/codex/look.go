package codex

import (
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/term/grid"
)

const (
	// A terminal with no thread is looked at often while it starts, and then seldom.
	startingSpell = 20 * time.Second
	lookOften     = 500 * time.Millisecond
	lookSeldom    = 10 * time.Second
	// planGrace is how long the question about a plan may take to show, and lookAtPlan paces the wait for its answer.
	planGrace  = 500 * time.Millisecond
	lookAtPlan = time.Second

	planQuestion = "Implement this plan?"
	trustSummary = "Do you trust this folder?"
)

// screen is its screen as of the last look.
func (pr *process) screen() screen {
	return readScreen(harness.Display{Grid: grid.FromCapture(pr.look.Styled)})
}

// atStart judges a terminal that shows no thread.
func (pr *process) atStart(p *pass) harness.Verdict {
	young := p.Within(startingSpell, pr.Started)
	if young {
		pr.look.Follow(&p.Pass, pr.Process, lookOften, time.Time{})
	} else if pr.look.Readable || pr.look.At.IsZero() {
		pr.look.Follow(&p.Pass, pr.Process, lookSeldom, time.Time{})
	}
	switch question := startupQuestion(pr.look.Text); {
	case pr.look.At.IsZero():
		return harness.Verdict{}
	case question != "":
		return harness.Verdict{State: agent.Waiting, Need: agent.NeedDialog, Detail: question, Since: pr.Started.Truncate(time.Second), Wait: question}
	case strings.Contains(pr.look.Text, "Reconnecting to server"):
		return harness.Unknown("It has lost its background server")
	case young:
		return harness.Unknown("Starting")
	case pr.look.Readable:
		return harness.Unknown("It has no conversation open")
	}
	return harness.Unknown("It has no conversation open, and may be at a start-up dialog")
}

func startupQuestion(screen string) string {
	words := strings.ToLower(harness.JoinWrapped([]string{screen}))
	// A conversation can hold any phrase, and has the input box under it.
	if harness.ContainsAny(words, "for shortcuts") {
		return ""
	}
	for _, dialog := range []struct{ phrase, question string }{
		{trustQuestion, trustSummary},
		{"Hooks need review", "Its hooks need review"},
		{"Use session directory", "Which folder should it resume in?"},
		{"Sign in with ChatGPT", "Log in to Codex"},
		{"enter continue", "A start-up dialog needs an answer"},
		{"enter confirm", "A start-up dialog needs an answer"},
	} {
		if strings.Contains(words, strings.ToLower(dialog.phrase)) {
			return dialog.question
		}
	}
	return ""
}

// atPlan judges a terminal whose turn has ended in a plan. It is looked at until its question has gone.
func (pr *process) atPlan(p *pass, t *thread) harness.Verdict {
	c := &t.conversation
	ready := c.endedAt.Add(planGrace)
	if pr.look.At.Before(ready) {
		if p.Within(planGrace, c.endedAt) {
			return harness.Verdict{}
		}
		pr.look.Follow(&p.Pass, pr.Process, lookAtPlan, ready)
		return harness.Verdict{}
	}
	if pr.screen().view().Prompt.Need != agent.NeedPlan {
		return c.atRest(t.opened)
	}
	pr.look.Follow(&p.Pass, pr.Process, lookAtPlan, ready)
	return harness.Verdict{State: agent.Waiting, Need: agent.NeedPlan, Detail: c.plan, Since: c.endedAt, Wait: c.endedAt.String()}
}
