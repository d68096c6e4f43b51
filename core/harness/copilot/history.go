package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	knownVersion = 1
	// stepGrace is how long the next step of a turn may take to begin. A step is one call of the model, with its tools.
	stepGrace = 10 * time.Second
)

// history decodes a session's events.
type history struct {
	harness.Fold
	// understood is set once a line has been.
	understood bool
	// final is set if no tool call follows the step's reply, and betweenSteps once a step that is not final has ended.
	final, betweenSteps bool
	// subagents holds those that are at work, by the call that began each.
	subagents map[string]string
	// halfCleared holds the commands whose path or URL has been decided, and which may yet ask for themselves.
	halfCleared map[string]bool
	// resumed is when the last turn began by the program's list of open sessions, as of the last rewrite of the events.
	resumed time.Time

	// openSessions is the path of that list, and id is the session's key in it.
	openSessions, id string
	// listing is its entry as last read, when the events had come as far as listingAt.
	listing   listing
	listingAt time.Time
	// stepBegan is when the model was last called, with all that had happened by then.
	stepBegan time.Time
	// dir is the session's own folder.
	dir string
	ongoing
	later
	chains
	// process is nil for a history that is only read.
	process *finder
}

func newHistory(path string) *history {
	h := &history{subagents: map[string]string{}, halfCleared: map[string]bool{}, later: later{commands: map[string]arguments{}}}
	h.ongoing = ongoing{started: map[string]arguments{}, shells: map[[2]string]string{}}
	if path == "" {
		return h
	}
	dir := filepath.Dir(path)
	h.openSessions = filepath.Join(dir, "..", "..", "open-sessions-state.json")
	h.id = filepath.Base(dir)
	h.dir = dir
	if session := h.listed(); session.Working {
		h.resumed = session.RefreshedAt
	}
	return h
}

// listing is a session's entry in the program's list of open sessions. It is working until all its background work has ended.
type listing struct {
	Working     bool      `json:"working"`
	RefreshedAt time.Time `json:"refreshedAt"`
}

func (h *history) listed() listing { return harness.ReadJSON[map[string]listing](h.openSessions)[h.id] }

// Take implements harness.Decoder.
func (h *history) Take(line []byte) {
	e, ok := parseEvent(line)
	if !h.understood {
		h.understood = ok
		h.UnknownFormat = !ok
	}
	if !ok {
		h.RecordLost()
	}
	if !ok || h.process != nil && h.isForeign(e) {
		return
	}
	h.takeDecision(e)
	h.takeLater(e)
	h.takeUsage(e)
	h.takeWait(e)
	h.takeWork(e)
	if e.Subagent == "" {
		h.takeTurn(e)
	}
}

// takeTurn knows that the events call a step a turn.
func (h *history) takeTurn(e event) {
	switch e.Type {
	case "session.start":
		h.UnknownFormat = e.Data.Version != 0 && e.Data.Version != knownVersion
	case "user.message":
		h.takeMessage(e)
		h.step(e, false)
	case "assistant.turn_start":
		h.stepBegan = e.At
		h.step(e, false)
	case "assistant.message":
		h.Replied(e.At, e.Data.Content)
		h.step(e, len(e.Data.Requests) == 0)
	case "tool.execution_start":
		call := harness.OpenCall{Call: agent.Call{ID: e.Data.CallID}, Detail: harness.Summary(e.Data.Tool, e.Data.Arguments.subject())}
		h.CallBegan(harness.ToolCall{OpenCall: call, At: e.At})
	case "session.task_complete":
		if e.Data.Success == nil || *e.Data.Success {
			h.Reply = cmp.Or(harness.FirstLine(e.Data.Summary), h.Reply)
			h.LastSaid = cmp.Or(e.Data.Summary, h.LastSaid)
			h.final = true
			h.piloting = false
		}
	case "assistant.turn_end":
		h.endStep(e)
	case "session.error":
		h.Failed(e.At, e.Data.Message)
	case "abort":
		h.Dropped(e.At)
		clear(h.halfCleared)
	case "session.resume", "session.shutdown":
		// Neither is a prompt, so a start-up dialog may still follow.
		touched := h.Touched
		h.Dropped(e.At)
		h.Touched = touched
		clear(h.halfCleared)
		clear(h.subagents)
	}
}

// takeMessage begins a turn, unless the message only carries on what the person has asked for.
func (h *history) takeMessage(e event) {
	if e.Data.Continues || harness.StartsWith(e.Data.Source, "skill-", "agent-", "system") {
		h.Began = cmp.Or(h.Began, e.At)
		return
	}
	carriesOn := e.Data.Delivery == "steering" || h.fired(e.Data.Source)
	h.Prompted(e.At, e.Data.Content)
	if !carriesOn || h.Began.IsZero() {
		h.TurnBegan(e.At)
	}
}

// takeDecision adds to the turns what the person said to a prompt, if that was more than a yes.
func (h *history) takeDecision(e event) {
	at := slices.IndexFunc(h.Waits, func(w harness.Wait) bool { return w.Wait == e.Data.RequestID || w.Wait == e.Data.CallID })
	if at < 0 {
		return
	}
	asked := h.Waits[at]
	said := e.Data.Result
	switch {
	case e.Type == "permission.completed" && said.Kind == "denied-interactively-by-user":
		h.Remarked(e.At, harness.Refused(asked.Detail, said.Feedback))
	case e.Type == "human_response.recorded" && asked.Need == agent.NeedPlan && !e.Data.Response.Approved:
		h.Remarked(e.At, harness.Refused("the plan", e.Data.Response.Feedback))
	case e.Type == "tool.execution_complete" && asked.Need == agent.NeedQuestion:
		if answer, answered := strings.CutPrefix(said.Content, "User responded:"); answered {
			h.Remarked(e.At, asked.Detail+" "+strings.TrimSpace(answer))
		}
	}
}

func (h *history) step(e event, final bool) {
	h.TurnWentOn(e.At)
	h.final = final
	h.betweenSteps = false
}

func (h *history) endStep(e event) {
	switch {
	case h.Stage != harness.MidTurn:
	case h.final:
		h.Finished(e.At)
	default:
		h.TurnWentOn(e.At)
		h.betweenSteps = true
	}
}

func (h *history) takeWait(e event) {
	switch e.Type {
	case "permission.requested":
		w := e.approval()
		if !e.Data.ByHook {
			h.Asked(w)
		}
		delete(h.halfCleared, w.Call.ID)
	case "tool.execution_start":
		if w, asks := e.question(); asks {
			h.Asked(w)
		}
	case "permission.completed":
		for _, w := range h.Waits {
			if w.Wait == e.Data.RequestID && w.Queued {
				h.halfCleared[w.Call.ID] = true
			}
		}
		h.Answered(e.Data.RequestID)
	case "tool.execution_complete":
		h.CallEnded(e.Data.CallID)
		delete(h.halfCleared, e.Data.CallID)
	case "subagent.started":
		h.subagents[e.Data.CallID] = e.Subagent
	case "subagent.completed", "subagent.failed":
		delete(h.subagents, e.Data.CallID)
		h.Waits = harness.Without(h.Waits, func(w harness.Wait) bool { return w.Subagent != "" && w.Subagent == e.Subagent })
	}
}

// Judge implements harness.Decoder.
func (h *history) Judge(p *harness.Pass) harness.Verdict {
	v := h.judge(p)
	v.QueueStands = v.State == agent.Working && h.serves()
	return v
}

func (h *history) judge(p *harness.Pass) harness.Verdict {
	pending, goesOn := h.pending(p)
	limit, held := h.atLimit(p)
	switch {
	case len(h.Waits) > 0:
		return h.asking(h.Fold.Judge(p))
	case held:
		return limit
	case goesOn:
		return pending
	case h.Stage == harness.MidTurn && h.betweenSteps && !p.Within(stepGrace, h.Touched):
		return harness.Verdict{State: agent.Unknown, Detail: "Its turn has stopped with no reply", Since: h.Touched}
	case h.Stage != harness.MidTurn && h.resumed.After(h.Touched):
		// In 1.0.102 an interrupt before any output takes the turn out of the events, which then end with the turn before.
		return harness.Verdict{State: agent.Idle, Since: h.resumed}
	}
	return h.Fold.Judge(p)
}

// asking completes the verdict on a wait. It names the prompt on the screen, or none.
func (h *history) asking(v harness.Verdict) harness.Verdict {
	shown := h.Shown()
	otherCall := slices.ContainsFunc(h.Calls, func(c harness.ToolCall) bool { return c.ID != v.Call.ID })
	v.Queued = v.Queued || otherCall || h.othersMayAsk(shown)
	v.MayBeReplaced = shown.Rank != toolQueue && h.othersMayAsk(shown)
	if shown.Rank != questionQueue || len(h.Waits) == 1 {
		return v
	}
	several := harness.Verdict{
		State: agent.Waiting, Need: agent.NeedQuestion, Detail: "Several questions", Since: v.Since,
		Queued: true, MayBeReplaced: v.MayBeReplaced, ByScreen: &harness.ByScreen{},
	}
	for _, w := range h.Waits {
		// Whichever is answered, what comes next is a new wait.
		several.Wait += w.Wait
		several.ByScreen.Open = append(several.ByScreen.Open, harness.OpenCall{Call: w.Call, Detail: w.Detail})
	}
	return several
}

// othersMayAsk reports whether any work goes on that the wait does not hold up.
func (h *history) othersMayAsk(w harness.Wait) bool {
	for call, subagent := range h.subagents {
		inBackground := !slices.ContainsFunc(h.Calls, func(c harness.ToolCall) bool { return c.ID == call })
		if subagent != w.Subagent || inBackground && h.Stage == harness.MidTurn {
			return true
		}
	}
	return len(h.halfCleared) > 0
}
