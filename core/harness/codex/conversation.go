package codex

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

// turnEnding is how the last turn stands.
type turnEnding int

const (
	turnNone turnEnding = iota
	turnOpen
	turnReplied
	turnFailed
	// turnDropped is an interrupt or a refusal.
	turnDropped
)

// conversation is what a rollout's records so far add up to.
type conversation struct {
	cwd, firstPrompt string
	subagent         bool
	// parent is the thread that started a subagent, and version is that of the Codex that made the file.
	parent, version string
	// reviewed is set when a model, not the person, is asked for approvals.
	reviewed bool
	// midway is set while the records began past the start of the file, and no turn has begun since.
	midway bool
	// strange is set while the last records are not as perch knows them.
	strange, unreadable bool

	ending                        turnEnding
	startedAt, touchedAt, endedAt time.Time
	worked                        time.Duration
	// reply is the first line of the last message, or the error. Plan is the heading of the one that the turn offers.
	reply, plan string
	pending     []call
	// detached holds the scripts that went on after their result, and may yet ask.
	detached []call
	// batch is the first call since none was pending. It stays while the others come and go.
	batch call
	// questions are those asked in mid-turn that have no answer on record. Dismissed is set if the screen has let go of them.
	questions []question
	dismissed bool
}

func (c *conversation) take(line []byte) {
	var r record
	if harness.Decode(line, &r) != nil || r.Type == "" {
		c.strange = true
		return
	}
	c.touchedAt = r.At
	switch in := r.Payload; cmp.Or(in.Type, r.Type) {
	case "session_meta":
		c.cwd, c.subagent = in.Cwd, strings.Contains(string(in.Source), `"subagent"`)
		c.parent, c.version = in.Parent, harness.Truncate(text.Line(in.Version))
	case "turn_context":
		c.cwd, c.reviewed = cmp.Or(in.Cwd, c.cwd), in.Reviewer != "" && in.Reviewer != "user"
	case "task_started":
		c.ending, c.startedAt, c.reply, c.plan, c.pending, c.midway, c.strange = turnOpen, r.At, "", "", nil, false, false
		c.questions = nil
	case "task_complete":
		c.end(turnReplied, r)
		if c.reply = harness.Truncate(text.FirstLine(in.Reply)); in.Error != nil {
			c.ending, c.reply = turnFailed, harness.Truncate(text.FirstLine(in.Error.words()))
		}
	case "turn_aborted":
		c.end(turnDropped, r)
	case "function_call_output", "custom_tool_call_output":
		at := slices.IndexFunc(c.pending, func(k call) bool { return k.script && k.id == in.CallID })
		if at >= 0 && r.detaches() {
			c.detached = append(c.detached, c.pending[at])
		}
		c.settle(in.CallID)
	default:
		c.takeWork(r)
	}
}

func (c *conversation) takeWork(r record) {
	role, words := r.said()
	if c.ending == turnNone && (r.isCall() || role != "") {
		// Work belongs to a turn: one whose start is further back, or is marked in a way that perch does not know.
		if c.strange = !c.midway; c.midway {
			c.ending = turnOpen
		}
	}
	if role == agent.User {
		c.takeAnswers(words)
	}
	switch {
	case r.isCall():
		c.pending = append(c.pending, r.call(c.cwd))
		if len(c.pending) == 1 {
			c.batch = c.pending[0]
		}
	case r.ranInScript() != "":
		c.endStep(r.ranInScript())
		// The script's next command may ask from now on.
		c.batch.at = r.At
	case len(r.Payload.Item.Questions) > 0:
		for i, q := range r.Payload.Item.Questions {
			q.callID, q.index, q.at = r.Payload.Item.ID, i, r.At
			c.questions = append(c.questions, q)
		}
		c.dismissed = false
		c.settle(r.Payload.Item.ID)
	case r.Payload.Item.Type == "Plan":
		c.plan = cmp.Or(harness.Truncate(strings.TrimLeft(text.FirstLine(words), "# ")), "A plan is ready for review")
	case role == agent.User && c.firstPrompt == "":
		c.firstPrompt = harness.Truncate(text.FirstLine(words))
	case r.Payload.Type == "item_completed":
		// Of several calls at once, one may be completed before the results are written.
		c.settle(r.Payload.Item.ID)
	}
}

func (c *conversation) settle(id string) {
	c.pending = slices.DeleteFunc(c.pending, func(pending call) bool { return pending.id == id })
}

func (c *conversation) endStep(command string) {
	for _, k := range slices.Concat(c.detached, c.pending) {
		if at := slices.IndexFunc(k.steps, func(s step) bool { return s.command == command && !s.ran }); at >= 0 {
			k.steps[at].ran = true
			return
		}
	}
}

func (c *conversation) end(how turnEnding, r record) {
	c.ending, c.endedAt, c.pending, c.strange = how, r.At, nil, false
	c.detached = nil
	c.worked = time.Duration(r.Payload.DurationMS) * time.Millisecond
}

// offersPlan reports whether a turn has ended in a plan since then. The terminal then asks what to do, and nothing else says so.
func (c *conversation) offersPlan(since time.Time) bool {
	return c.ending == turnReplied && c.plan != "" && c.endedAt.After(since)
}

// atRest is the verdict between turns. One that ended before newsSince counts as idle.
func (c *conversation) atRest(newsSince time.Time) harness.Verdict {
	v := harness.Verdict{State: agent.Done, Detail: cmp.Or(c.reply, c.plan), Since: c.endedAt, Finished: c.endedAt, Worked: c.worked}
	switch {
	case c.endedAt.Before(newsSince):
		return harness.Verdict{State: agent.Idle, Since: newsSince}
	case c.ending == turnFailed:
		v.State = agent.Failed
	case c.ending != turnReplied:
		return harness.Verdict{State: agent.Idle, Since: c.endedAt}
	case len(c.questions) > 0 && !c.dismissed:
		// Codex has taken the question's options away, and a message answers it.
		v = c.questions[0].verdict()
		v.InWords = true
	}
	return v
}

func (c *conversation) atWork() harness.Verdict {
	v := harness.Verdict{State: agent.Working}
	if c.ending == turnOpen {
		v.Since = c.startedAt
	}
	if len(c.pending) > 0 {
		v.Detail = c.pending[0].summary
	}
	return v
}
