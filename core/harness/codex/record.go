package codex

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// record is a line of a rollout, with what perch uses of each kind.
type record struct {
	At      time.Time `json:"timestamp"`
	Type    string    `json:"type"`
	Payload struct {
		Type     string `json:"type"`
		Cwd      string `json:"cwd"`
		Reviewer string `json:"approvals_reviewer"`
		Version  string `json:"cli_version"`
		Parent   string `json:"parent_thread_id"`
		// Source is a word, or for a subagent an object.
		Source json.RawMessage `json:"source"`

		Name      string          `json:"name"`
		CallID    string          `json:"call_id"`
		Arguments string          `json:"arguments"`
		Input     string          `json:"input"`
		Output    json.RawMessage `json:"output"`

		Message string `json:"message"`
		Item    struct {
			Type    string `json:"type"`
			ID      string `json:"id"`
			Text    string `json:"text"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			Command   []string   `json:"command"`
			Questions []question `json:"questions"`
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
func (r record) said() (role agent.Role, words string) {
	item := r.Payload.Item
	parts := []string{r.Payload.Message, item.Text}
	for _, part := range item.Content {
		parts = append(parts, part.Text)
	}
	switch cmp.Or(item.Type, r.Payload.Type) {
	case "UserMessage", "user_message":
		role = agent.User
	case "AgentMessage", "agent_message", "Plan":
		role = agent.Assistant
	}
	if r.Type != "event_msg" || role == "" {
		return "", ""
	}
	return role, strings.TrimSpace(strings.Join(parts, "\n"))
}

// answer is the person's reply to a question asked in mid-turn.
type answer struct {
	Answer string `json:"answer"`
	// ID is a JSON array of the tool, the call and the question's index.
	ID string `json:"questionItemId"`
}

// answersIn returns the replies that Codex has wrapped as a message of the person's, if it is such a one.
func answersIn(message string) (answers []answer) {
	const tag = "send_user_message_question_reply>"
	if wrapped, found := strings.CutPrefix(message, "<"+tag); found {
		_ = harness.Decode([]byte(strings.TrimSuffix(wrapped, "</"+tag)), &answers)
	}
	return answers
}

// ranInScript returns the command of a script that this record ends, if any.
func (r record) ranInScript() string {
	item := r.Payload.Item
	if item.Type != "CommandExecution" || !strings.HasPrefix(item.ID, scriptTool+"-") || len(item.Command) == 0 {
		return ""
	}
	return strings.TrimSpace(item.Command[len(item.Command)-1])
}

// detaches reports whether this result only says that a script goes on by itself.
func (r record) detaches() bool {
	start := r.Payload.Output[:min(len(r.Payload.Output), 100)]
	return strings.Contains(string(start), "Script running")
}
