package copilot

import (
	"cmp"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

const knownVersion = 1

// phase is where a turn stands. A step is one call of the model, with its tools; the events call that a turn.
type phase int

const (
	atRest phase = iota
	midStep
	betweenSteps
)

// history is what a session's events add up to.
type history struct {
	version           int
	lines, understood int

	phase phase
	// began is the time of the last message, and at that of the last event that moved the turn on.
	began, at time.Time
	// reply is the step's text, and final is set if no tool call follows it.
	reply     string
	final     bool
	calls     []call
	waits     []wait
	subagents []subagent
	// halfCleared holds the commands whose path or URL has been decided, and which may yet ask for themselves.
	halfCleared []string
	outcome     harness.Verdict
}

// call is a tool call with no result yet.
type call struct{ id, summary string }

func (h *history) foreign() bool {
	return h.version != 0 && h.version != knownVersion || h.lines > 0 && h.understood == 0
}

func (h *history) take(line []byte) {
	h.lines++
	e, ok := parseEvent(line)
	if !ok {
		return
	}
	h.understood++
	h.takeWait(e)
	if e.Subagent == "" {
		h.takeTurn(e)
	}
}

func (h *history) takeTurn(e event) {
	switch e.Type {
	case "session.start":
		h.version = e.Data.Version
		return
	case "user.message":
		h.phase, h.began, h.final = midStep, e.At, false
	case "assistant.turn_start":
		h.phase, h.final = midStep, false
	case "assistant.message":
		h.phase, h.reply, h.final = midStep, firstLine(e.Data.Content), len(e.Data.Requests) == 0
	case "tool.execution_start":
		h.calls = append(h.calls, call{e.Data.CallID, harness.Summary(e.Data.Tool, e.Data.Arguments.subject())})
		return
	case "tool.execution_complete":
		h.calls = slices.DeleteFunc(h.calls, func(c call) bool { return c.id == e.Data.CallID })
		return
	case "session.task_complete":
		h.reply, h.final = cmp.Or(firstLine(e.Data.Summary), h.reply), true
		return
	case "assistant.turn_end":
		if h.phase == atRest {
			return
		}
		if h.phase = betweenSteps; h.final {
			h.end(e, agent.Done, h.reply)
		}
	case "session.error":
		h.end(e, agent.Failed, firstLine(e.Data.Message))
	case "abort":
		h.waits, h.halfCleared = nil, nil
		h.end(e, agent.Idle, "")
	case "session.resume", "session.shutdown":
		h.waits, h.subagents, h.halfCleared = nil, nil, nil
		h.end(e, agent.Idle, "")
		return
	default:
		return
	}
	h.at = e.At
}

func (h *history) end(e event, state agent.State, detail string) {
	h.phase, h.calls, h.outcome = atRest, nil, harness.Verdict{State: state, Detail: detail, Since: e.At}
	if state == agent.Idle {
		return
	}
	if h.outcome.Finished = e.At; !h.began.IsZero() {
		h.outcome.Worked = e.At.Sub(h.began)
	}
}

func firstLine(s string) string { return harness.Truncate(text.FirstLine(s)) }
