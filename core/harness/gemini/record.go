package gemini

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"perch/core/harness"
)

// record is one line of a chat file.
type record struct {
	SessionID string     `json:"sessionId"`
	ID        string     `json:"id"`
	Type      string     `json:"type"`
	Timestamp time.Time  `json:"timestamp"`
	Content   content    `json:"content"`
	ToolCalls []toolCall `json:"toolCalls"`
}

// toolCall is recorded as "scheduled" when the model makes it, and again once all the calls of its reply have ended.
type toolCall struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Status string    `json:"status"`
	Args   arguments `json:"args"`
}

// arguments holds those that perch knows by name, and all of them as they were written.
type arguments struct {
	Command   string                      `json:"command"`
	Path      string                      `json:"file_path"`
	Plan      string                      `json:"plan_filename"`
	Questions []struct{ Question string } `json:"questions"`
	raw       string
}

// subject is what a line about the call says.
func (a arguments) subject() string {
	var questions []string
	for _, q := range a.Questions {
		questions = append(questions, q.Question)
	}
	return cmp.Or(a.Command, a.Path, strings.Join(questions, " "))
}

func (a *arguments) UnmarshalJSON(raw []byte) error {
	type named arguments
	a.raw = string(raw)
	return harness.Decode(raw, (*named)(a))
}

// known takes the header too, which has no type.
func (r record) known() bool {
	switch r.Type {
	case "user", "gemini", "info", "warning", "error":
		return !r.Timestamp.IsZero()
	}
	return r.Type == "" && r.ID == "" && r.SessionID != ""
}

// content is a string, or a list of parts.
type content struct {
	text  string
	parts bool
}

func (c *content) UnmarshalJSON(raw []byte) error {
	var parts []struct{ Text string }
	if c.parts = bytes.HasPrefix(raw, []byte("[")); !c.parts {
		return harness.Decode(raw, &c.text)
	}
	err := harness.Decode(raw, &parts)
	// Further parts hold the files that a prompt names.
	if len(parts) > 0 && !strings.HasPrefix(parts[0].Text, "<session_context>") {
		c.text = parts[0].Text
	}
	return err
}

// event is what a record means.
type event int

const (
	nothing event = iota
	// prompted may yet be undone.
	prompted
	// replied is the model's words, which look the same whether or not a tool call follows.
	replied
	// toolsRan is a reply with calls, which need not have ended.
	toolsRan
	cancelled
	failed
	// undone says that the prompts since the last event of any other kind were copies.
	undone
	// foreign is a line that perch does not know, and so could mean any of these.
	foreign
)

// decoder tells new records from the copy of the whole history that follows a cancelled turn.
// A copy has new ids and times. It shows by its replies, which are lists, and ends in a patch of the messages.
type decoder struct {
	copying, afterCancel bool
	cancelledAt          time.Time
}

func (d *decoder) decode(line []byte) (event, record) {
	var r record
	if bytes.HasPrefix(line, []byte(`{"$set":{"messages"`)) {
		copied := d.copying || d.afterCancel
		if *d = (decoder{}); copied {
			return undone, r
		}
		return nothing, r
	}
	if bytes.HasPrefix(line, []byte(`{"$`)) || len(bytes.TrimSpace(line)) == 0 {
		return nothing, r
	}
	if harness.Decode(line, &r) != nil || !r.known() {
		return foreign, r
	}
	switch {
	case r.Type == "user" && r.Content.text != "" && !d.copying:
		return prompted, r
	// 0.72 closes an interrupted turn with a note of its own, just before the next prompt. It is a list, and no copy.
	case r.Type == "gemini" && r.Content.parts && strings.HasPrefix(r.Content.text, "[The previous"):
	case r.Type == "gemini" && r.Content.parts:
		d.copying = true
		return undone, r
	// The calls that an interrupt ends are recorded after it, with the time of their reply.
	case r.Type == "gemini" && r.Timestamp.Before(d.cancelledAt):
	case r.Type == "gemini" && len(r.ToolCalls) > 0:
		*d = decoder{}
		return toolsRan, r
	case r.Type == "gemini":
		*d = decoder{}
		return replied, r
	case r.Type == "info" && (r.Content.text == "Request cancelled." || r.Content.text == "User cancelled the request."):
		d.afterCancel, d.cancelledAt = true, r.Timestamp
		return cancelled, r
	case r.Type == "error":
		return failed, r
	}
	return nothing, r
}

// reason takes the message out of `[API Error: {"error":{"message":"…"}}]`.
func reason(message string) string {
	var body struct{ Error struct{ Message string } }
	if start := strings.IndexByte(message, '{'); start >= 0 {
		if json.NewDecoder(strings.NewReader(message[start:])).Decode(&body) == nil && body.Error.Message != "" {
			return "API error: " + body.Error.Message
		}
	}
	return message
}
