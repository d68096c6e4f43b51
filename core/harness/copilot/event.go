package copilot

import (
	"cmp"
	"time"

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
		// Prompt is the part of Permission that the person is asked about.
		Prompt permission `json:"promptRequest"`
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
	Form        struct {
		// Pages has an entry for each question.
		Pages map[string]struct{} `json:"properties"`
	} `json:"requestedSchema"`
}

func (a arguments) subject() string {
	return cmp.Or(a.Command, a.Path, a.URL, a.Pattern, a.Query, a.Description, a.Message, a.Question, a.Summary)
}

type permission struct {
	Kind          string   `json:"kind"`
	CallID        string   `json:"toolCallId"`
	Command       string   `json:"fullCommandText"`
	File          string   `json:"fileName"`
	Path          string   `json:"path"`
	Paths         []string `json:"paths"`
	URL           string   `json:"url"`
	Tool          string   `json:"toolName"`
	Intention     string   `json:"intention"`
	Warning       string   `json:"warning"`
	LeavesSandbox bool     `json:"requestSandboxBypass"`
}
