package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	// flushGrace is how long the rollout may trail the server.
	flushGrace = 500 * time.Millisecond
	// callGrace is how long a call takes to be refused, to start, or to show its prompt.
	callGrace = 300 * time.Millisecond
	// blindGrace is how long a call counts as work when nothing says whether it waits.
	blindGrace = 2 * time.Second
)

// judge gives the state of a thread, which viewer shows if it is not nil. It has none while the evidence is moments away.
func (t *thread) judge(p *pass, h *home, viewer *process) harness.Verdict {
	c := &t.conversation
	if c.strange || c.unreadable {
		const why = "cannot read a session's rollout, or does not know its form"
		if problem := "perch " + why + ": " + t.rollout.Path; !slices.Contains(p.Problems, problem) {
			p.Problems = append(p.Problems, problem)
		}
		return harness.Unknown("perch " + why)
	}
	own := t.judgeAlone(p, h, viewer)
	if own.Question != nil && !own.InWords {
		// The title says "Action Required" for that question, and so tells nothing of the subagents.
		viewer = nil
	}
	waits, settled := t.subagentWaits(p, h, viewer)
	switch {
	case !settled:
		return harness.Verdict{}
	case len(waits) == 0:
		return own
	case own.State == agent.Waiting && own.Question == nil:
		waits = append(waits, own)
	}
	return together(waits)
}

// judgeAlone leaves its subagents out.
func (t *thread) judgeAlone(p *pass, h *home, viewer *process) harness.Verdict {
	c := &t.conversation
	scripted := viewer != nil && viewer.kind == kindScripted
	if scripted {
		// Nobody is there to answer.
		c.questions = nil
	}
	if t.busy() && !t.served.status.waiting() {
		if v, open := t.byQuestion(p, viewer); open {
			return v
		}
	}
	switch {
	case t.served.status != "":
		return t.byServer(p)
	case !t.busy():
		return c.atRest(t.opened)
	case len(c.pending) == 0 || scripted:
		return c.atWork()
	}
	return t.byCall(p, h, viewer)
}

// subagentWaits returns the waits of its subagents at any depth, whose prompts its terminal shows.
func (t *thread) subagentWaits(p *pass, h *home, viewer *process) (waits []harness.Verdict, settled bool) {
	for _, sub := range h.live() {
		var v harness.Verdict
		switch {
		case !h.descends(sub, t):
			continue
		case sub.served.status.waiting():
			v, _ = sub.conversation.atPrompt(needOf(sub.served.status))
		case sub.served.status == "" && sub.busy() && len(sub.conversation.pending) > 0 && viewer != nil && viewer.kind == kindTerminal:
			v = sub.byCall(p, h, viewer)
		default:
			continue
		}
		if v.State == "" {
			return nil, false
		}
		if v.State == agent.Waiting {
			waits = append(waits, v.Noting("A subagent asks"))
		}
	}
	return waits, true
}

func (h *home) descends(t, root *thread) bool {
	for range len(h.threads) {
		t = h.threads[cmp.Or(t.served.parent, t.conversation.parent)]
		if t == nil || t == root {
			return t == root
		}
	}
	return false
}

func (t *thread) byServer(p *pass) harness.Verdict {
	c, s := &t.conversation, t.served.status
	var v harness.Verdict
	agreed := true
	switch s {
	case statusActive:
		v = c.atWork()
	case statusApproval, statusInput:
		v, agreed = c.atPrompt(needOf(s))
	case statusIdle:
		v, agreed = c.atRest(t.opened), c.ending != turnOpen || c.touchedAt.Before(t.opened)
	case statusError:
		if v, agreed = c.atRest(t.opened), c.ending == turnFailed; !agreed {
			v = harness.Verdict{State: agent.Failed, Since: c.touchedAt, Detail: "Codex reports an error"}
		}
	default:
		why := fmt.Sprintf("Codex reports %.80q, which perch does not know", s)
		p.Problems = append(p.Problems, why)
		return harness.Unknown(why)
	}
	if !agreed && p.Within(flushGrace, t.statusAt) {
		return harness.Verdict{}
	}
	return v
}

func needOf(s status) agent.Need {
	if s == statusInput {
		return agent.NeedQuestion
	}
	return agent.NeedApproval
}

// byCall tells a call that runs from one that waits, with no server to ask.
func (t *thread) byCall(p *pass, h *home, viewer *process) harness.Verdict {
	c := &t.conversation
	latest := c.pending[len(c.pending)-1].at
	if p.Within(callGrace, latest) {
		p.Unsettled = true
		return c.atWork()
	}
	if question, asked := c.atPrompt(agent.NeedQuestion); asked {
		return question
	}
	approval, _ := c.atPrompt(agent.NeedApproval)
	why := "it has no terminal"
	if viewer != nil {
		title, fresh := viewer.titleSince(p, latest)
		switch why = cmp.Or(title.Why, "its title does not say"); {
		case !fresh:
			return harness.Verdict{}
		case strings.Contains(title.Text, waitingMark):
			return approval
		case strings.ContainsFunc(title.Text, isSpinner):
			return c.atWork()
		}
	}
	// A command that asks to leave the sandbox has no process until it is approved.
	if first, holder := c.pending[0], t.holder; len(first.steps) == 1 && first.steps[0].escalated && !c.reviewed && holder != nil {
		if viewer != nil {
			p.AgainBy(p.Now.Add(time.Second))
		}
		if !holder.runsSince(p.table, first.at) {
			return approval
		} else if holder != h.server {
			return c.atWork()
		}
	}
	if p.Within(blindGrace, latest) {
		return c.atWork()
	}
	return harness.Unknown("Running or waiting for approval: " + why + " · " + c.pending[0].summary)
}
