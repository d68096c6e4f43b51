package roster

// This file decides what is left to deal with: each row's group, from its state and what the person has done about it.

import (
	"cmp"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/text"
)

// refusalLag is how long an agent may take to come to rest after a No. A later rest has another cause.
const refusalLag = 30 * time.Second

func withMarks(a agent.Agent, now time.Time, marks state.Marks) agent.Agent {
	a.Kept = marks.Kept
	if now.Before(marks.SnoozedUntil) {
		a.SnoozedUntil = marks.SnoozedUntil
	}
	rests := a.State == agent.Idle || a.State == agent.Done
	if rests && !marks.Refused.IsZero() && a.Since.Before(marks.Refused.Add(refusalLag)) {
		a.Stalled = agent.StallRefused
	}
	return a
}

// withHeld shows a held message or, until the agent has moved on or is dismissed, that it was handed back.
func withHeld(a agent.Agent, stored *state.State) agent.Agent {
	held := stored.Held[a.ID]
	if held.Held {
		a.HeldMessage = text.Fit(held.Opening, nameWidth)
	}
	movedOn := a.State == agent.Working || a.State == agent.Waiting || a.Since.After(held.Failed.Add(refusalLag))
	if held.Failure != "" && !movedOn && a.Stalled != agent.StallRefused && !stored.HasSeen(a.ID, held.Failed) {
		a.Stalled = agent.StallHandedBack
		a.Local.HandedBack = text.Fit(held.Failure, nameWidth)
	}
	return a
}

// judge applies what the person has done, and names the rules that made a difference.
func judge(a agent.Agent, now time.Time, stored *state.State) (judged agent.Agent, rules []string) {
	marks := stored.Marks[a.ID]
	a = withMarks(a, now, marks)
	a = withHeld(a, stored)
	dismissed := stored.HasSeen(a.ID, a.Since)
	looked := dismissed || !a.Since.After(marks.Looked)
	// A dismissal takes these marks off, so they are newer than any.
	marked := a.Marked()
	lasting := a.OutlastsALook()
	cleared := dismissed && !marked || looked && !lasting
	outdated := !lasting && now.Sub(a.Since) >= keepUnseenJobFor
	shelvedBefore := !marked && cmp.Or(stored.LastingSince, now).Sub(a.Since) >= keepUnseenJobFor
	shelved := a.Dormant() && a.State != agent.Working && (cleared || outdated || shelvedBefore)
	outcome := a.State == agent.Done || a.State == agent.Failed
	crashed := a.State == agent.Lost && a.Local.Crashed && !cleared
	if cleared && (shelved || outcome) {
		rules = append(rules, "you have seen it, or it is older than perch's first run")
	}
	if shelved {
		rules = append(rules, "a job with no process moves to Earlier once seen, or after a day")
	}
	if a.State == agent.Done && (cleared || shelved) {
		a.Local.Reply = a.Reply()
		a.State = agent.Idle
		a.Asks = ""
	}
	switch {
	case a.Kept && a.State == agent.Done:
		a.Group = agent.GroupFinished
	case marked:
		a.Group = agent.GroupNeedsYou
		rules = append(rules, "you have kept it, or refused it with no instruction, or its held message was not sent")
	case crashed && a.Place.Kind != agent.PlaceHeadless && (a.Parent == "" || a.Owned):
		a.Group = agent.GroupNeedsYou
		rules = append(rules, "a crash stays until it is dismissed")
	case shelved || a.State.Ended():
		a.Group = agent.GroupEarlier
	case a.State == agent.Working:
		a.Group = agent.GroupWorking
	case a.Local.Followed && a.State == agent.Done && a.Asks == "":
		a.Group = agent.GroupWorking
		rules = append(rules, "a held message answers its finish")
	case a.Place.Kind == agent.PlaceHeadless:
		// With no door, there is nothing that the person could do for it.
		a.Group = agent.GroupIdle
		rules = append(rules, "with no terminal of its own it needs nobody")
	case a.Parent != "" && !a.Owned && outcome:
		a.Group = agent.GroupIdle
		rules = append(rules, "its outcome goes to the agent that runs it")
	case a.State == agent.Waiting, a.State == agent.Failed && !cleared && (a.Owned || a.Place.Kind != agent.PlaceBackground):
		a.Group = agent.GroupNeedsYou
	case outcome && !cleared:
		a.Group = agent.GroupFinished
	default:
		a.Group = agent.GroupIdle
	}
	a.Local.Looked = looked && outcome && a.WantsAttention()
	return a, rules
}

// JudgeForOlder applies the marks that this machine keeps for a row whose own perch is too old to keep them.
func JudgeForOlder(a agent.Agent, now time.Time, marks state.Marks) agent.Agent {
	a = withMarks(a, now, marks)
	// That perch takes a look for a dismissal.
	a.Local.Looked = a.State == agent.Failed && !marks.Looked.IsZero() && a.Since.Equal(marks.Looked)
	if !a.WantsAttention() && (a.Local.Looked || a.Kept || a.Stalled == agent.StallRefused) {
		a.Group = agent.GroupNeedsYou
	}
	return a
}
