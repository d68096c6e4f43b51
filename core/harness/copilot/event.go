package copilot

import (
	"cmp"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// event is a line of events.jsonl, with the fields of every type that perch reads.
type event struct {
	Type string    `json:"type"`
	At   time.Time `json:"timestamp"`
	// Subagent is set on the events of one, which are in its parent's file.
	Subagent string `json:"agentId"`
	Data     struct {
		Version  int           `json:"version"`
		Content  string        `json:"content"`
		Message  string        `json:"message"`
		Summary  string        `json:"summary"`
		Requests []toolRequest `json:"toolRequests"`

		CallID    string    `json:"toolCallId"`
		Tool      string    `json:"toolName"`
		Arguments arguments `json:"arguments"`

		RequestID  string     `json:"requestId"`
		Permission permission `json:"permissionRequest"`
	} `json:"data"`
}

func parseEvent(line []byte) (event, bool) {
	var e event
	err := harness.Decode(line, &e)
	return e, err == nil && e.Type != "" && !e.At.IsZero()
}

type toolRequest struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

// arguments holds those that say what a call does, across the built-in tools.
type arguments struct {
	Command     string `json:"command"`
	Path        string `json:"path"`
	URL         string `json:"url"`
	Pattern     string `json:"pattern"`
	Query       string `json:"query"`
	Description string `json:"description"`
	Message     string `json:"message"`
	Question    string `json:"question"`
	Summary     string `json:"summary"`
}

func (a arguments) subject() string {
	return cmp.Or(a.Command, a.Path, a.URL, a.Pattern, a.Query, a.Description, a.Message, a.Question, a.Summary)
}

type permission struct {
	Kind      string `json:"kind"`
	CallID    string `json:"toolCallId"`
	Command   string `json:"fullCommandText"`
	File      string `json:"fileName"`
	Path      string `json:"path"`
	URL       string `json:"url"`
	Tool      string `json:"toolName"`
	Intention string `json:"intention"`
}

func (e event) approval() harness.Verdict {
	p := e.Data.Permission
	return harness.Verdict{
		State: agent.Waiting, Need: agent.NeedApproval, Since: e.At, Wait: e.Data.RequestID,
		Detail: harness.Summary(p.Kind, cmp.Or(p.Command, p.File, p.Path, p.URL, p.Tool, p.Intention)),
		Call:   agent.Call{ID: cmp.Or(p.CallID, e.Data.RequestID), Text: p.Command, Command: p.Kind == "shell"},
	}
}

// question is the wait that a tool's start begins, if the tool is one that asks.
func (e event) question() (harness.Verdict, bool) {
	v := harness.Verdict{
		State: agent.Waiting, Since: e.At, Wait: e.Data.CallID, Call: agent.Call{ID: e.Data.CallID},
		Detail: harness.Summary("", e.Data.Arguments.subject()),
	}
	switch e.Data.Tool {
	case "ask_user":
		v.Need = agent.NeedQuestion
	case "exit_plan_mode":
		v.Need = agent.NeedPlan
	}
	return v, v.Need != ""
}
