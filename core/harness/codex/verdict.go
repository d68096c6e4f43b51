package codex

import (
	"cmp"
	"fmt"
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
	// handOverGrace is how long a subagent may take to be found, and its end to wake its parent.
	handOverGrace = time.Second
	// queueGrace is how long a queued message takes to begin the next turn.
	queueGrace = 2 * harness.FollowGrace
	// goalGrace is how long a goal may take to begin its next turn. Codex 0.177 takes some 50 ms, and does not record every end of a goal.
	goalGrace = 3 * time.Second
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
	// Its terminal shows the prompts of its children too.
	var waits []harness.Verdict
	for _, child := range t.children() {
		v := child.judgeAsChild(p, viewer)
		if v.State == "" {
			return harness.Undecided()
		}
		if v.State != agent.Waiting {
			continue
		}
		note := "A subagent asks"
		if child.log.Opening.side {
			note = "A side conversation asks"
		}
		waits = append(waits, v.Noting(note))
		ordinals += child.ordinal(p, v)
	}
	v := t.beyondItsTurn(p, own)
	if len(waits) > 0 {
		if own.State == agent.Waiting && own.Question == nil {
			waits = append(waits, own)
		}
		v = together(waits)
	}
	v.Wait += ordinals
	return v
}

// beyondItsTurn amends the verdict on a thread at rest by what goes on after a turn: its children, and its goal.
func (t *thread) beyondItsTurn(p *harness.Pass, own harness.Verdict) harness.Verdict {
	r := t.log.Records
	working := 0
	for _, child := range t.children() {
		records := child.log.Records
		switch {
		case child.log.Opening.side:
			own = child.besides(own)
		case child.busy():
			working++
		case records.Stage == harness.TurnEnded && records.Outcome.Since.After(t.helpedUntil):
			t.helpedUntil = records.Outcome.Since
		}
	}
	// The pause between a goal's turns is too short to be seen, so the start of each counts too.
	if own.State == agent.Working && r.goal && len(r.Calls) == 0 && p.Within(goalGrace, r.Began) {
		return r.pursuing()
	}
	if own.State != agent.Done && own.State != agent.Idle {
		return own
	}
	if own.State == agent.Done && t.helpedUntil.After(own.Finished) {
		own.Worked += t.helpedUntil.Sub(own.Finished)
		own.Finished = t.helpedUntil
		own.Since = t.helpedUntil
	}
	switch finished := own.State == agent.Done; {
	case working > 1:
		return harness.GoesOn(agent.Pending{On: agent.OnTask}, fmt.Sprint(working, " subagents are at work"), r.workBegan())
	case working == 1, finished && (p.Within(handOverGrace, r.delegatedAt) || p.Within(handOverGrace, t.helpedUntil)):
		return harness.GoesOn(agent.Pending{On: agent.OnTask}, "A subagent is at work", r.workBegan())
	case finished && r.goal && p.Within(goalGrace, own.Finished):
		return r.pursuing()
	case finished && p.Within(queueGrace, own.Finished):
		p.Unsettled = true
		return harness.Verdict{State: agent.Working, Since: r.workBegan()}
	}
	return own
}

func (r *rollout) pursuing() harness.Verdict {
	return harness.GoesOn(agent.Pending{On: agent.OnTask}, "Pursuing its goal", r.workBegan())
}

// besides is the verdict on a terminal that has this side conversation: that of the later turn, once the main one rests.
func (t *thread) besides(main harness.Verdict) harness.Verdict {
	r := t.log.Records
	switch {
	case main.State != agent.Done && main.State != agent.Idle && main.State != agent.Failed:
	case t.busy():
		return r.atWork()
	case r.Stage == harness.TurnEnded && r.Outcome.Since.After(main.Since):
		return r.Outcome
	}
	return main
}

// judgeAlone leaves its children out.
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
		return t.byServer(p, t.newsSince(viewer))
	case !t.busy():
		return r.atRest(t.newsSince(viewer))
	case len(r.mayAsk()) == 0 || scripted:
		return r.atWork()
	}
	return t.byCall(p, viewer)
}

// newsSince is when the viewer took the thread up. A turn that ended before then is no news there.
func (t *thread) newsSince(viewer *process) time.Time {
	if viewer != nil && viewer.took == t {
		return viewer.tookAt
	}
	return t.opened
}

// judgeAsChild tells only whether it waits.
func (t *thread) judgeAsChild(p *harness.Pass, viewer *process) harness.Verdict {
	r := t.log.Records
	switch s := t.served.status; {
	case s.waiting():
		v, _ := r.atPrompt(s.need())
		return v
	case s == "" && t.busy() && len(r.mayAsk()) > 0 && (viewer == nil || !viewer.Headless):
		return t.byCall(p, viewer)
	}
	return r.atWork()
}

func (t *thread) byServer(p *harness.Pass, newsSince time.Time) harness.Verdict {
	r := t.log.Records
	v := r.atRest(newsSince)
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
	calls := r.mayAsk()
	first, latest := calls[0], calls[len(calls)-1].At
	if len(r.detached) > 0 {
		// The model waits for such a script with one call after another, while its prompt stays up.
		latest = r.detached[len(r.detached)-1].At
	}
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
		switch viewer.signSince(p, latest.Add(callGrace)) {
		case unread:
			return harness.Undecided()
		case asks:
			return approval
		case works:
			return r.atWork()
		case noSign:
		}
	}
	runner := t.runner(viewer)
	if steps := stepsOf(first); len(steps) == 1 && runner != nil {
		p.AgainBy(p.Now.Add(answerPace))
		// An editor, or a script in its place, may answer at once by itself.
		mayBeSettled := runner.App && p.Within(harness.AppGrace, latest)
		switch runs, unexplained := t.startedSince(p, runner, first.At); {
		case runs:
			return r.atWork()
		case !unexplained && steps[0].Escalates && !r.reviewed && !mayBeSettled:
			// A command that asks to leave the sandbox has no process until it is approved.
			return approval
		}
	}
	if p.Within(blindGrace, latest) {
		return r.atWork()
	}
	return harness.Unknown("Running or waiting for approval: " + why + " · " + first.Detail)
}

// runner returns the process that starts its commands. Where the system does not tell who holds it, that follows from its terminal.
func (t *thread) runner(viewer *process) *process {
	switch {
	case t.holder != nil:
		return t.holder
	case viewer != nil && viewer.alone:
		return viewer
	}
	return t.home.server
}

// startedSince tells what its runner has started since then: a command of this thread's, or something that may be one, or a hook.
func (t *thread) startedSince(p *harness.Pass, runner *process, since time.Time) (runs, unexplained bool) {
	for _, child := range proc.Children(p.Table, runner.PID) {
		if child.Started.Before(since.Add(-startSlack)) || strings.HasPrefix(child.Name, "codex-code-mode") {
			continue
		}
		env, _ := p.Table.Env(child.PID, threadVariable)
		runs = runs || env[threadVariable] == t.id || !runner.server && !runner.App
		unexplained = unexplained || env[threadVariable] == ""
	}
	return runs, unexplained
}
