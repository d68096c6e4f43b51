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
	switch {
	case t.served.status != "":
		return t.byServer(p, h)
	case !t.busy():
		return c.atRest(t.opened)
	case len(c.pending) == 0 || viewer != nil && viewer.kind == kindScripted:
		return c.atWork()
	}
	return t.byCall(p, h, viewer)
}

func (t *thread) byServer(p *pass, h *home) harness.Verdict {
	c, s := &t.conversation, t.served.status
	for _, sub := range h.live() {
		if sub.served.parent == t.id && sub.served.status.waiting() && !s.waiting() {
			v, _ := sub.conversation.atPrompt(needOf(sub.served.status))
			return v.Noting("A subagent asks")
		}
	}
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
	if first, holder := c.pending[0], t.holder; first.escalated && !c.reviewed && holder != nil {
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
	return harness.Unknown("Running or waiting for approval: " + why + " · " + approval.Detail)
}
