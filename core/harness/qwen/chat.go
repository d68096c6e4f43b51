package qwen

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// record is a line of a chat file.
type record struct {
	UUID, ParentUUID, Type, Subtype string
	SessionID                       string
	Model                           string
	UsageMetadata                   struct{ PromptTokenCount int }
	Timestamp                       time.Time
	Message                         struct{ Parts []part }
	ToolCallResult                  struct {
		CallID, Status, ExecutionStatus string
		ResultDisplay                   display
	}
	SystemPayload struct {
		DisplayText, CustomTitle, TitleSource, Cause string
		Snapshot                                     struct {
			Goal struct{ Status, Objective string }
		}
		UIEvent struct {
			Name     string `json:"event.name"`
			Prompt   string `json:"prompt_id"`
			Subagent string `json:"subagent_name"`
			Error    string `json:"error_message"`
			Status   int    `json:"status_code"`
		}
	}
}

type part struct {
	Text         string
	Thought      bool
	FunctionCall *struct {
		ID, Name string
		Args     input
	}
	FunctionResponse struct{ Response struct{ Output string } }
}

type input struct {
	harness.ToolInput
	Questions []struct{ Question string }
	// Prompt is a timer's, and To the teammate that a message is for.
	Prompt, To string
}

func (r record) words() string {
	var words []string
	for _, p := range r.Message.Parts {
		if !p.Thought {
			words = append(words, p.Text)
		}
	}
	return strings.TrimSpace(strings.Join(words, ""))
}

// chat implements harness.Decoder.
type chat struct {
	harness.Fold
	tree harness.Tree
	// errors counts the requests in a row that have failed.
	errors    int
	lastError string
	// final is set when the last is of a kind that it does not try again after.
	final bool
	// refused is set while the last record is a call that the person refused or cancelled.
	refused bool
	// reviewed is when its auto mode last had a first opinion on a call.
	reviewed time.Time
	// inputs holds the arguments of the open calls, by id.
	inputs map[string]input
	// tasks will each begin a turn, and so will a goal.
	tasks   []task
	hasGoal bool
}

// Take implements harness.Decoder.
func (c *chat) Take(line []byte) {
	var r record
	c.UnknownFormat = harness.Decode(line, &r) != nil || r.Type == ""
	c.Header = cmp.Or(c.Header, harness.Header{ID: r.SessionID, Created: r.Timestamp})
	c.tree.Place(&c.Fold, r.UUID, r.ParentUUID)
	switch r.Type {
	case "user":
		c.takeMessage(r)
	case "assistant":
		c.takeReply(r)
	case "tool_result":
		c.takeResult(r)
	case "system":
		c.takeNote(r)
	}
}

func (c *chat) takeMessage(r record) {
	c.errors = 0
	c.Calls = nil
	c.refused = false
	if r.Subtype == "" || r.Subtype == "mid_turn_user_message" {
		c.Prompted(r.Timestamp, cmp.Or(r.SystemPayload.DisplayText, r.words()))
	}
	// A turn that it begins by itself is part of the work that the person asked for.
	awaited := c.takeReports(r)
	if r.Subtype == "" || r.Subtype == "cron" && !awaited || c.Began.IsZero() {
		c.TurnBegan(r.Timestamp)
	}
	c.TurnWentOn(r.Timestamp)
}

func (c *chat) takeReply(r record) {
	c.errors = 0
	c.Calls = nil
	c.refused = false
	c.inputs = map[string]input{}
	c.Used(r.Timestamp, agent.Usage{Model: r.Model, ContextTokens: r.UsageMetadata.PromptTokenCount})
	c.TurnWentOn(r.Timestamp)
	if words := r.words(); words != "" {
		c.Replied(r.Timestamp, words)
	}
	for _, p := range r.Message.Parts {
		f := p.FunctionCall
		if f == nil {
			continue
		}
		call := f.Args.Call(r.Timestamp, f.ID, f.Name)
		if f.Name == "exit_plan_mode" {
			call.Need = agent.NeedPlan
		} else if len(f.Args.Questions) > 0 {
			call.Need = agent.NeedQuestion
			call.Detail = harness.Summary("", f.Args.Questions[0].Question)
		}
		c.CallBegan(call)
		c.inputs[f.ID] = f.Args
	}
	if len(c.Calls) == 0 {
		c.Finished(r.Timestamp)
	}
}

func (c *chat) takeResult(r record) {
	result := r.ToolCallResult
	call := c.Call(result.CallID)
	c.CallEnded(result.CallID)
	c.takeWork(r.Timestamp, r)
	c.TurnWentOn(r.Timestamp)
	c.refused = result.Status == "cancelled"
	for _, a := range result.ResultDisplay.Answers {
		c.Remarked(r.Timestamp, a.Question+" → "+a.Answer)
	}
	if result.Status == "cancelled" && result.ExecutionStatus == "not_started" {
		c.Remarked(r.Timestamp, harness.Refused(call.Detail, ""))
	} else if result.Status == "cancelled" {
		c.Remarked(r.Timestamp, "Interrupted")
	}
	for _, p := range r.Message.Parts {
		c.takeTask(r.Timestamp, call, p.FunctionResponse.Response.Output)
	}
}

func (c *chat) takeNote(r record) {
	switch note, event := r.SystemPayload, r.SystemPayload.UIEvent; {
	case r.Subtype == "custom_title" && note.TitleSource == "manual":
		c.Name = harness.FirstLine(note.CustomTitle)
	case r.Subtype == "goal_state":
		c.hasGoal = note.Snapshot.Goal.Status == "active"
		if note.Cause == "create" {
			c.Prompted(r.Timestamp, "/goal "+note.Snapshot.Goal.Objective)
			c.TurnBegan(r.Timestamp)
		}
	case r.Subtype == "chat_compression":
		c.Compacted(0)
	case r.Subtype == "rewind":
		c.Compacted(0)
		c.Dropped(r.Timestamp)
	case strings.HasSuffix(event.Prompt, "permission_classifier_stage1"):
		c.reviewed = r.Timestamp
	// Only the turn's own requests have an id of this form. Others fetch such things as a title or a suggestion.
	case event.Name == "qwen-code.api_error" && event.Subagent == "" && strings.Contains(event.Prompt, "########"):
		c.errors++
		c.final = event.Status/100 == 4 && event.Status != http.StatusTooManyRequests && event.Status != http.StatusRequestTimeout
		c.lastError = harness.FirstLine(event.Error)
		c.TurnWentOn(r.Timestamp)
		if c.errors == 1 {
			c.AddToTurn(r.Timestamp, event.Error)
		}
	}
}

// underWay is the verdict while its terminal shows work.
func (c *chat) underWay() harness.Verdict {
	if c.errors > 0 && !c.final {
		return c.Retrying(c.errors, c.lastError)
	}
	return c.Working()
}

// failed is the verdict once it has given up after an error.
func (c *chat) failed() harness.Verdict {
	return harness.Verdict{State: agent.Failed, Detail: c.lastError, Since: c.Touched, Finished: c.Touched, Worked: c.Touched.Sub(cmp.Or(c.Began, c.Touched))}
}
