package copilot

import (
	"cmp"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// queue is one of the lines in which prompts stand. Copilot CLI 1.0.102 shows the first of the lowest that has any,
// also in place of a prompt that is already on the screen.
type queue int

const (
	toolQueue queue = iota
	hookQueue
	pathQueue
	urlQueue
	// questionQueue has plans too. Unlike those of the others, its events do not tell its order.
	questionQueue
)

// wait is a request that has no answer yet.
type wait struct {
	harness.Verdict
	queue queue
	// subagent is the one that asks, if it is not the session itself.
	subagent string
	// severalPages is set on a set of questions.
	severalPages bool
}

// subagent is one that is at work, with the call that began it.
type subagent struct{ id, call string }

func (e event) approval() wait {
	p, asked := e.Data.Permission, e.Data.Prompt
	w := wait{subagent: e.Subagent, Verdict: harness.Verdict{
		State: agent.Waiting, Need: agent.NeedApproval, Since: e.At, Wait: e.Data.RequestID,
		Detail: harness.Summary(p.Kind, cmp.Or(p.Command, p.File, p.Path, p.URL, p.Tool, p.Intention)),
		Call:   agent.Call{ID: cmp.Or(p.CallID, e.Data.RequestID)},
	}}
	// A command that names a path or a URL asks for that first, and then for itself.
	switch asked.Kind {
	case "hook":
		w.queue = hookQueue
	case "path":
		w.queue, w.Queued = pathQueue, true
		w.Detail = harness.Summary("path", strings.Join(asked.Paths, ", "))
	case "url":
		w.queue, w.Queued = urlQueue, p.Command != ""
		w.Detail = harness.Summary("url", asked.URL)
	case "commands":
		w.Call.Text = p.Command
		w.Call.Command = !p.LeavesSandbox && !asked.LeavesSandbox && asked.Warning == ""
	}
	return w
}

// question is the wait that a tool's start begins, if the tool is one that asks.
func (e event) question() (w wait, asks bool) {
	arguments := e.Data.Arguments
	w = wait{queue: questionQueue, subagent: e.Subagent, severalPages: len(arguments.Form.Pages) > 1, Verdict: harness.Verdict{
		State: agent.Waiting, Since: e.At, Wait: e.Data.CallID, Call: agent.Call{ID: e.Data.CallID},
		Detail: harness.Summary("", arguments.subject()),
	}}
	switch e.Data.Tool {
	case "ask_user":
		w.Need = agent.NeedQuestion
	case "exit_plan_mode":
		w.Need, w.Call.Text = agent.NeedPlan, arguments.Summary
	}
	return w, w.Need != ""
}

func (h *history) takeWait(e event) {
	switch e.Type {
	case "permission.requested":
		w := e.approval()
		h.waits = append(h.waits, w)
		h.halfCleared = slices.DeleteFunc(h.halfCleared, func(id string) bool { return id == w.Call.ID })
	case "tool.execution_start":
		if w, asks := e.question(); asks {
			h.waits = append(h.waits, w)
		}
	case "permission.completed":
		answered := func(w wait) bool { return w.Wait == e.Data.RequestID }
		if i := slices.IndexFunc(h.waits, answered); i >= 0 && h.waits[i].Queued {
			h.halfCleared = append(h.halfCleared, h.waits[i].Call.ID)
		}
		h.waits = slices.DeleteFunc(h.waits, answered)
	case "tool.execution_complete":
		h.waits = slices.DeleteFunc(h.waits, func(w wait) bool { return w.Call.ID == e.Data.CallID })
		h.halfCleared = slices.DeleteFunc(h.halfCleared, func(id string) bool { return id == e.Data.CallID })
	case "subagent.started":
		h.subagents = append(h.subagents, subagent{id: e.Subagent, call: e.Data.CallID})
	case "subagent.completed", "subagent.failed":
		h.subagents = slices.DeleteFunc(h.subagents, func(s subagent) bool { return s.call == e.Data.CallID })
	}
}

// othersMayAsk reports whether any work goes on that the wait does not hold up.
func (h *history) othersMayAsk(w wait) bool {
	for _, s := range h.subagents {
		inBackground := !slices.ContainsFunc(h.calls, func(c call) bool { return c.id == s.call })
		if s.id != w.subagent || inBackground && h.phase != atRest {
			return true
		}
	}
	return len(h.halfCleared) > 0
}

// asking is the verdict on a history that has a wait. It names the one on the screen, or none.
func (h *history) asking() harness.Verdict {
	shown := slices.MinFunc(h.waits, func(a, b wait) int { return cmp.Compare(a.queue, b.queue) })
	v := shown.Verdict
	otherCall := slices.ContainsFunc(h.calls, func(c call) bool { return c.id != v.Call.ID })
	v.Queued = v.Queued || len(h.waits) > 1 || otherCall || h.othersMayAsk(shown)
	v.Exposed = shown.queue != toolQueue && h.othersMayAsk(shown)
	switch {
	case shown.queue == questionQueue && len(h.waits) > 1:
		v.Need, v.Detail, v.Call, v.Wait = agent.NeedQuestion, "Several questions", agent.Call{}, ""
		v.ByScreen = &harness.ByScreen{}
		for _, w := range h.waits {
			// Whichever is answered, what comes next is a new wait.
			v.Wait += w.Wait
			v.ByScreen.Open = append(v.ByScreen.Open, harness.OpenCall{Call: w.Call, Detail: w.Detail})
		}
	case shown.severalPages:
		v.ByScreen = &harness.ByScreen{}
	}
	return v
}
