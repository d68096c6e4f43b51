package pi

import (
	"cmp"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// record is a line of a session file, as docs/session-format.md in Pi's package describes it.
type record struct {
	Type, ID, ParentID, TargetID, Name, Cwd, ModelID string
	Timestamp                                        time.Time
	Message                                          message
}

type message struct {
	ToolName                                                   string
	IsError                                                    bool
	Details                                                    struct{ Patch string }
	Role, StopReason, ErrorMessage, ToolCallID, Command, Model string
	Content                                                    harness.Blocks[block]
	Usage                                                      struct{ TotalTokens int }
}

type block struct {
	Type, Text, ID, Name string
	Arguments            harness.ToolInput
}

func (m message) words() string {
	return m.Content.Words(func(b block) string { return b.Text })
}

// conversation implements harness.Decoder.
type conversation struct {
	harness.Fold
	tree harness.Tree
	// path is that of its file, and cwd the folder that its header names.
	path, cwd string
	// inputs holds the arguments of the open calls, by id.
	inputs map[string]harness.ToolInput
	// failure is the record of the latest error, and retries counts those in a row that Pi tries again after.
	failure string
	retries int
}

// Take implements harness.Decoder.
func (c *conversation) Take(line []byte) {
	var r record
	c.UnknownFormat = harness.Decode(line, &r) != nil || r.Type == ""
	if r.Type == "session" {
		c.Header = harness.Header{ID: r.ID, Created: r.Timestamp}
		c.cwd = r.Cwd
		return
	}
	c.tree.Place(&c.Fold, r.ID, r.ParentID)
	switch r.Type {
	case "session_info":
		c.Name = harness.FirstLine(r.Name)
	case "model_change":
		c.ModelChanged(r.ModelID)
	case "compaction":
		c.Compacted(0)
	case "message":
		c.takeMessage(r)
	case "context_edit":
		// Before it tries again, Pi takes the error out of what the model sees.
		if r.TargetID == c.failure && c.EndedIn(agent.Failed) {
			c.retries++
			c.TurnWentOn(r.Timestamp)
		}
	}
}

func (c *conversation) takeMessage(r record) {
	switch m, at := r.Message, r.Timestamp; m.Role {
	case "user":
		c.Prompted(at, cmp.Or(m.words(), "[an image]"))
		c.Drew(m.words())
		if c.Stage != harness.MidTurn || c.retries > 0 || len(c.Calls) > 0 || c.Began.IsZero() {
			c.Calls = nil
			c.TurnBegan(at)
		}
		c.TurnWentOn(at)
		c.retries = 0
	case "bashExecution":
		c.Remarked(at, "!"+m.Command)
	case "toolResult":
		c.CallEnded(m.ToolCallID)
		c.takeWork(r)
		c.TurnWentOn(at)
	case "assistant":
		c.takeReply(r)
	}
}

func (c *conversation) takeReply(r record) {
	m, at := r.Message, r.Timestamp
	c.TurnWentOn(at)
	c.Used(at, agent.Usage{Model: m.Model, ContextTokens: m.Usage.TotalTokens})
	if words := m.words(); words != "" {
		c.Replied(at, words)
		c.Drew(words)
	}
	c.inputs = map[string]harness.ToolInput{}
	for _, b := range m.Content.List {
		if b.Type == "toolCall" {
			c.inputs[b.ID] = b.Arguments
			c.CallBegan(b.Arguments.Call(at, b.ID, b.Name))
			c.Drew(b.Arguments.Command)
		}
	}
	if m.StopReason != "error" {
		c.retries = 0
	}
	switch m.StopReason {
	case "stop", "length":
		c.Finished(at)
	case "aborted":
		c.Dropped(at)
		c.Remarked(at, "Interrupted")
	case "error":
		c.failure = r.ID
		c.Failed(at, cmp.Or(m.ErrorMessage, "The request failed"))
	}
}

func (c *conversation) isRetrying() bool { return c.retries > 0 && c.Stage == harness.MidTurn }

// Judge implements harness.Decoder.
func (c *conversation) Judge(p *harness.Pass) harness.Verdict {
	if c.isRetrying() {
		return c.Retrying(c.retries, c.Outcome.Detail)
	}
	return c.Fold.Judge(p)
}
