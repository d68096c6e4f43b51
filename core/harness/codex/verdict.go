package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

const (
	// flushGrace is how long the rollout may trail the server.
	flushGrace = 500 * time.Millisecond
	// callGrace is how long a call takes to be refused, to start, or to show its prompt.
	callGrace = 300 * time.Millisecond
	// blindGrace is how long a call counts as work when nothing says whether it waits.
	blindGrace = 2 * time.Second
)

// judge gives the state of a thread, which viewer shows if it is not nil.
func (t *thread) judge(p *harness.Pass, viewer *process) harness.Verdict {
	if v, troubled := t.log.Trouble(p, spec.Title); troubled {
		return v
	}
	own := t.judgeAlone(p, viewer)
	if own.Question != nil && !own.InWords {
		// The title says "Action Required" for that question, and so tells nothing of the subagents.
		viewer = nil
	}
	ordinals := t.ordinal(p, own)
	// Its terminal shows the prompts of its subagents too.
	var waits []harness.Verdict
	for _, sub := range t.home.loaded() {
		if !sub.descendsFrom(t) {
			continue
		}
		v := sub.judgeAsSubagent(p, viewer)
		if v.State == "" {
			return harness.Undecided()
		}
		if v.State == agent.Waiting {
			waits = append(waits, v.Noting("A subagent asks"))
			ordinals += sub.ordinal(p, v)
		}
	}
	v := own
	if len(waits) > 0 {
		if own.State == agent.Waiting && own.Question == nil {
			waits = append(waits, own)
		}
		v = together(waits)
	}
	v.Wait += ordinals
	return v
}

// judgeAlone leaves its subagents out.
func (t *thread) judgeAlone(p *harness.Pass, viewer *process) harness.Verdict {
	r := t.log.Records
	scripted := viewer != nil && viewer.Headless
	if scripted {
		// Nobody is there to answer.
		r.questions = nil
	}
	if t.busy() && !t.served.status.waiting() {
		if v, open := r.byQuestion(p, viewer); open {
			return v
		}
	}
	switch {
	case t.served.status != "":
		return t.byServer(p)
	case !t.busy():
		return r.atRest(t.opened)
	case len(r.Calls) == 0 || scripted:
		return r.atWork()
	}
	return t.byCall(p, viewer)
}

// judgeAsSubagent tells only whether it waits.
func (t *thread) judgeAsSubagent(p *harness.Pass, viewer *process) harness.Verdict {
	r := t.log.Records
	switch s := t.served.status; {
	case s.waiting():
		v, _ := r.atPrompt(s.need())
		return v
	case s == "" && t.busy() && len(r.Calls) > 0 && viewer != nil && !viewer.Headless:
		return t.byCall(p, viewer)
	}
	return r.atWork()
}

func (t *thread) byServer(p *harness.Pass) harness.Verdict {
	r := t.log.Records
	v := r.atRest(t.opened)
	// agreed is set once the rollout tells the same.
	var agreed bool
	switch s := t.served.status; s {
	case statusActive:
		return r.atWork()
	case statusApproval, statusInput:
		v, agreed = r.atPrompt(s.need())
	case statusIdle:
		agreed = r.Stage != harness.MidTurn || r.Touched.Before(t.opened)
	case statusError:
		agreed = r.EndedIn(agent.Failed)
		if !agreed {
			v = harness.Verdict{State: agent.Failed, Since: r.Touched, Detail: "Codex reports an error"}
		}
	default:
		why := fmt.Sprintf("Codex reports %.80q, which perch does not know", s)
		p.Problem("%s", why)
		return harness.Unknown(why)
	}
	if !agreed && p.Within(flushGrace, t.statusAt) {
		return harness.Undecided()
	}
	return v
}

// byCall tells a call that runs from one that waits, with no server to ask.
func (t *thread) byCall(p *harness.Pass, viewer *process) harness.Verdict {
	r := t.log.Records
	first, latest := r.Calls[0], r.Calls[len(r.Calls)-1].At
	if p.Within(callGrace, latest) {
		p.Unsettled = true
		return r.atWork()
	}
	if question, asked := r.atPrompt(agent.NeedQuestion); asked {
		return question
	}
	approval, _ := r.atPrompt(agent.NeedApproval)
	why := "it has no terminal"
	if viewer != nil {
		why = cmp.Or(viewer.Title.Why, "its title does not say")
		switch {
		case !viewer.hasTitleSince(p, latest):
			return harness.Undecided()
		case strings.Contains(viewer.Title.Text, waitingMark):
			return approval
		case strings.ContainsFunc(viewer.Title.Text, isSpinner):
			return r.atWork()
		}
	}
	// A command that asks to leave the sandbox has no process until it is approved.
	if steps := stepsOf(first); len(steps) == 1 && steps[0].Escalates && !r.reviewed && t.holder != nil {
		if viewer != nil {
			p.AgainBy(p.Now.Add(answerPace))
		}
		since := func(child proc.Process) bool { return child.Started.After(first.At.Add(-startSlack)) }
		if !slices.ContainsFunc(proc.Children(p.Table, t.holder.PID), since) {
			return approval
		}
		if !t.holder.server {
			return r.atWork()
		}
	}
	if p.Within(blindGrace, latest) {
		return r.atWork()
	}
	return harness.Unknown("Running or waiting for approval: " + why + " · " + first.Detail)
}
