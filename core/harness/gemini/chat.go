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
	c.parts = bytes.HasPrefix(raw, []byte("["))
	if !c.parts {
		return harness.Decode(raw, &c.text)
	}
	err := harness.Decode(raw, &parts)
	// Further parts hold the files that a prompt names.
	if len(parts) > 0 && !strings.HasPrefix(parts[0].Text, "<session_context>") {
		c.text = parts[0].Text
	}
	return err
}

// step is the latest record that moved a turn on.
type step struct {
	id string
	at time.Time
	// mayEnd is set for the model's words, which look the same whether or not a tool call follows.
	mayEnd bool
}

// progress is all that a prompt changes.
type progress struct {
	harness.Fold
	last step
}

// chat decodes one conversation's file.
//
// After a cancelled turn, 0.72 appends a copy of the whole history, with new ids and times. A copy
// shows only by its replies, which are lists, and by the patch of the messages that ends it.
type chat struct {
	progress
	// beforePrompts is set while the latest records are prompts, which may turn out to be copies.
	beforePrompts        *progress
	copying, afterCancel bool
	cancelledAt          time.Time
	// sure is set once a record has come that cannot be a copy.
	sure bool
	// open is the calls of the last reply that have no result yet.
	open []toolCall
	// replyID and listedCalls are of the last reply, which is written again once its tools have run.
	replyID     string
	listedCalls int
}

var _ harness.LineStarter = (*chat)(nil)

func newChat(string) *chat { return &chat{} }

// Enough implements harness.Decoder.
func (c *chat) Enough() bool { return c.sure && c.Fold.Enough() }

// TakeStart implements harness.LineStarter. A patch of the messages is as long as the conversation.
func (c *chat) TakeStart(start []byte) {
	if !bytes.HasPrefix(start, []byte(`{"$set":{"messages"`)) {
		return
	}
	if c.copying || c.afterCancel {
		c.undoPrompts()
	}
	c.forgetCancel()
}

// Take implements harness.Decoder.
func (c *chat) Take(line []byte) {
	if bytes.HasPrefix(line, []byte(`{"$`)) || len(bytes.TrimSpace(line)) == 0 {
		c.TakeStart(line)
		return
	}
	var r record
	if harness.Decode(line, &r) != nil || !r.known() {
		c.UnknownFormat = true
		return
	}
	switch said := r.Content.text; {
	case r.Type == "user" && said != "" && !c.copying:
		c.takePrompt(r)
	case r.Type == "gemini":
		c.takeReply(r)
	case r.Type == "info" && (said == "Request cancelled." || said == "User cancelled the request."):
		c.afterCancel = true
		c.cancelledAt = r.Timestamp
		c.confirm(r)
		c.Dropped(r.Timestamp)
	// A command such as /mcp records its errors too, and is no turn.
	case r.Type == "error" && c.Stage == harness.NoTurn:
		c.AddToTurn(r.Timestamp, reason(said))
	case r.Type == "error":
		c.confirm(r)
		c.Failed(r.Timestamp, reason(said))
	}
}

func (c *chat) takePrompt(r record) {
	if c.beforePrompts == nil {
		before := c.progress
		c.beforePrompts = &before
	}
	c.moveOn(r)
	c.Prompted(r.Timestamp, r.Content.text)
	c.TurnBegan(r.Timestamp)
}

func (c *chat) takeReply(r record) {
	switch {
	// 0.72 closes an interrupted turn with a note of its own, just before the next prompt. It is a list, and no copy.
	case r.Content.parts && strings.HasPrefix(r.Content.text, "[The previous"):
		return
	case r.Content.parts:
		c.copying = true
		c.undoPrompts()
		return
	// The calls that an interrupt ends are recorded after it, with the time of their reply.
	case r.Timestamp.Before(c.cancelledAt):
		return
	}
	c.forgetCancel()
	c.confirm(r)
	c.last.mayEnd = len(r.ToolCalls) == 0
	c.TurnWentOn(r.Timestamp)
	if r.ID != c.replyID {
		c.replyID = r.ID
		c.listedCalls = 0
		c.Replied(r.Timestamp, r.Content.text)
	}
	for ; c.listedCalls < len(r.ToolCalls); c.listedCalls++ {
		call := r.ToolCalls[c.listedCalls]
		c.AddToTurn(r.Timestamp, "", harness.Summary(call.Name, call.Args.subject()))
	}
}

func (c *chat) moveOn(r record) {
	c.UnknownFormat = false
	c.last = step{id: r.ID, at: r.Timestamp}
	c.open = harness.Without(r.ToolCalls, func(call toolCall) bool { return call.Status != "scheduled" })
}

// confirm moves on with a record that shows the prompts before it to be no copies.
func (c *chat) confirm(r record) {
	c.moveOn(r)
	c.beforePrompts = nil
	c.sure = true
}

func (c *chat) undoPrompts() {
	if c.beforePrompts != nil {
		c.progress = *c.beforePrompts
	}
	c.beforePrompts = nil
	c.UnknownFormat = false
	c.open = nil
}

func (c *chat) forgetCancel() {
	c.copying = false
	c.afterCancel = false
	c.cancelledAt = time.Time{}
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
