package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/text"
)

// record is a line of a rollout, with what perch uses of each kind.
type record struct {
	At      time.Time `json:"timestamp"`
	Type    string    `json:"type"`
	Payload struct {
		Type     string `json:"type"`
		Cwd      string `json:"cwd"`
		Reviewer string `json:"approvals_reviewer"`
		// Source is a word, or for a subagent an object.
		Source json.RawMessage `json:"source"`

		Name      string `json:"name"`
		CallID    string `json:"call_id"`
		Arguments string `json:"arguments"`
		Input     string `json:"input"`

		Message string `json:"message"`
		Item    struct {
			Type    string `json:"type"`
			ID      string `json:"id"`
			Text    string `json:"text"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"item"`

		Reply      string `json:"last_agent_message"`
		DurationMS int64  `json:"duration_ms"`
		Error      *fault `json:"error"`
	} `json:"payload"`
}

type fault struct {
	Message string `json:"message"`
}

// words takes the message out of an API's error, which Codex passes on whole.
func (f fault) words() string {
	var inner struct {
		Error fault `json:"error"`
	}
	_ = harness.Decode([]byte(f.Message), &inner)
	return cmp.Or(inner.Error.Message, f.Message)
}

func (r record) isCall() bool {
	return r.Payload.Type == "function_call" || r.Payload.Type == "custom_tool_call"
}

// said returns a message that the person sees. The model's own items also hold text that Codex adds.
func (r record) said() (role harness.Role, words string) {
	item := r.Payload.Item
	parts := []string{r.Payload.Message, item.Text}
	for _, part := range item.Content {
		parts = append(parts, part.Text)
	}
	switch cmp.Or(item.Type, r.Payload.Type) {
	case "UserMessage", "user_message":
		role = harness.User
	case "AgentMessage", "agent_message", "Plan":
		role = harness.Assistant
	}
	if r.Type != "event_msg" || role == "" {
		return "", ""
	}
	return role, strings.TrimSpace(strings.Join(parts, "\n"))
}

// call is a tool call with no result yet.
type call struct {
	id, summary string
	at          time.Time
	// command is set for the shell, and plain when that says all that the call does.
	command string
	plain   bool
	// escalated is set when it asks to leave the sandbox.
	escalated bool
	question  bool
}

func (r record) call(cwd string) call {
	var in struct {
		Cmd         string          `json:"cmd"`
		Command     string          `json:"command"`
		Workdir     string          `json:"workdir"`
		Shell       string          `json:"shell"`
		Permissions string          `json:"sandbox_permissions"`
		Additional  json.RawMessage `json:"additional_permissions"`
		Questions   []struct {
			Question string `json:"question"`
		} `json:"questions"`
	}
	_ = harness.Decode([]byte(r.Payload.Arguments), &in)
	c := call{id: r.Payload.CallID, at: r.At, summary: r.Payload.Name, escalated: in.Permissions == "require_escalated"}
	command := strings.TrimSpace(cmp.Or(in.Cmd, in.Command))
	switch name := r.Payload.Name; {
	case name == "request_user_input" && len(in.Questions) > 0:
		c.question, c.summary = true, in.Questions[0].Question
		if more := len(in.Questions) - 1; more > 0 {
			c.summary += fmt.Sprintf(" (and %d more)", more)
		}
	case name == "apply_patch" || strings.HasPrefix(command, "apply_patch <<"):
		c.summary = "Edit: " + strings.Join(patchedFiles(command+r.Payload.Input), ", ")
	case command != "" && (name == "exec_command" || name == "shell_command"):
		c.summary = harness.Summary("Shell", command)
		if len(command) <= firstWindow {
			c.command, c.plain = command, in.Shell == "" && in.Additional == nil && (in.Workdir == "" || in.Workdir == cwd)
		}
	}
	c.summary = harness.Keep(text.Line(c.summary))
	return c
}

func patchedFiles(patch string) (names []string) {
	for line := range strings.Lines(patch) {
		if _, name, found := strings.Cut(line, " File: "); found && strings.HasPrefix(line, "*** ") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}
