package agent

import (
	"cmp"
	"time"
)

// State is what an agent is doing.
type State string

const (
	// Waiting is blocked on the person.
	Waiting State = "waiting"
	// Failed means that the last turn or the job ended in an error.
	Failed State = "failed"
	// Done is a finished turn that the person has not looked at.
	Done State = "done"
	// Working is a turn under way.
	Working State = "working"
	// Idle is at its prompt, also after an interrupt or a refusal.
	Idle State = "idle"
	// Unknown is alive with no trustworthy signal.
	Unknown State = "unknown"
	// Stopped ended cleanly.
	Stopped State = "stopped"
	// Lost vanished.
	Lost State = "lost"
)

// States returns every state, in the order of the list.
func States() []State {
	return []State{Waiting, Failed, Done, Working, Idle, Unknown, Stopped, Lost}
}

// Ended reports whether the agent is gone.
func (s State) Ended() bool { return s == Stopped || s == Lost }

// Need is what a waiting agent waits for.
type Need string

// The needs.
const (
	NeedApproval Need = "approval"
	NeedQuestion Need = "question"
	NeedPlan     Need = "plan"
	NeedDialog   Need = "dialog"
)

// Group says how much a row asks of the person. Agent.Heading and Agent.Outstanding build on it.
type Group string

const (
	// GroupNeedsYou holds waits, failures, crashes, the refused and the kept.
	GroupNeedsYou Group = "needs_you"
	// GroupFinished holds finished turns that are unseen, kept or ask something, and failed background jobs.
	GroupFinished Group = "finished"
	// GroupWorking holds turns under way.
	GroupWorking Group = "working"
	// GroupIdle holds the idle, the unknown and failures that were dismissed.
	GroupIdle Group = "idle"
	// GroupEarlier holds what has ended, and is outside every count.
	GroupEarlier Group = "earlier"
	// GroupAside is the heading of muted and snoozed rows. Each keeps its own group in JSON.
	GroupAside Group = "aside"
)

// Pending is what an agent waits for before it goes on by itself. Its state is Working, so it calls nobody.
type Pending struct {
	On PendingOn `json:"on"`
	// Until is zero where the program does not say.
	Until time.Time `json:"until,omitzero"`
}

// PendingOn is the kind of thing that a pending agent waits for.
type PendingOn string

const (
	// OnLimit is a usage limit that it will wait out.
	OnLimit PendingOn = "limit"
	// OnRetry is a failed request that it will make again.
	OnRetry PendingOn = "retry"
	// OnTask is any work or timer of its own that has an end: a subagent, a teammate, a monitor or a goal.
	OnTask PendingOn = "task"
)

// Describe words it for a row, as in "limit, goes on at 17:40". It is empty where nothing is pending.
func (p Pending) Describe(now time.Time) string {
	if p.On == "" {
		return ""
	}
	what := cmp.Or(map[PendingOn]string{OnLimit: "limit", OnRetry: "retry"}[p.On], "task")
	switch left := p.Until.Sub(now); {
	case left <= 0:
		return what + ", goes on by itself"
	case left < 24*time.Hour:
		return what + ", goes on at " + Clock(p.Until, now)
	}
	return what + ", goes on " + Clock(p.Until, now)
}

// Stall is why an agent has come to a halt without saying so. It is no state.
type Stall string

const (
	// StallRefused was refused through perch, and awaits an instruction.
	StallRefused Stall = "refused"
	// StallDraft has a message in its box that was never sent.
	StallDraft Stall = "draft"
	// StallSilent is a turn that has been silent unusually long.
	StallSilent Stall = "silent"
	// StallHandedBack had a held message, which could not be sent.
	StallHandedBack Stall = "handed_back"
)

// Describe words it for a row. It is empty for no stall, and for one that this perch does not know.
func (s Stall) Describe() string {
	switch s {
	case StallRefused:
		return "refused, awaits an instruction"
	case StallDraft:
		return "message not sent"
	case StallHandedBack:
		return "held message not sent"
	case StallSilent:
		return "silent unusually long"
	}
	return ""
}
