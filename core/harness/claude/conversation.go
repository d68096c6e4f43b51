package claude

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

// turnEnding is how the last turn stands.
type turnEnding int

const (
	turnNone turnEnding = iota
	turnOpen
	turnReplied
	turnFailed
	// turnDropped is an interrupt, a refusal, or a command that the program ran itself.
	turnDropped
)

// conversation is what the records so far add up to.
type conversation struct {
	// sidechain is set for a subagent's own file.
	sidechain bool

	customTitle, aiTitle, firstPrompt string
	branch                            string

	ending             turnEnding
	startedAt, endedAt time.Time
	worked             time.Duration
	// reply is the first line of the latest message, or the error.
	reply     string
	messageID string
	pending   []call
	// wroteAt is the time of the latest call or result.
	wroteAt time.Time

	// queued counts the prompts that wait for the turn to end.
	queued     int
	dequeuedAt time.Time
}

func (c *conversation) title() string { return cmp.Or(c.customTitle, c.aiTitle, c.firstPrompt) }

// outcome is the verdict on a turn that ended in a reply or an error.
func (c *conversation) outcome() (verdict, bool) {
	v := verdict{State: agent.Done, Detail: c.reply, Since: c.endedAt, Finished: c.endedAt, Worked: c.worked}
	if c.ending == turnFailed {
		v.State = agent.Failed
	}
	return v, c.ending == turnReplied || c.ending == turnFailed
}

func (c *conversation) take(line []byte) {
	r, ok := parseRecord(line)
	if !ok || r.IsSidechain && !c.sidechain {
		return
	}
	switch r.Type {
	case "custom-title":
		c.customTitle = r.CustomTitle
	case "ai-title":
		c.aiTitle = r.AITitle
	case "user":
		if !r.IsMeta && !r.IsCompactSummary {
			c.takeUser(r)
		}
	case "assistant":
		c.takeAssistant(r)
	case "queue-operation":
		c.takeQueue(r)
	case "system":
		if r.Subtype == "turn_duration" {
			c.worked = time.Duration(r.DurationMS) * time.Millisecond
		}
	default:
		return
	}
	// Outside a repository, and on no branch, it says HEAD.
	if r.GitBranch == "HEAD" {
		c.branch = ""
	} else if r.GitBranch != "" {
		c.branch = r.GitBranch
	}
}

func (c *conversation) takeQueue(r record) {
	switch r.Operation {
	case "enqueue":
		c.queued++
	case "dequeue":
		c.queued, c.dequeuedAt = max(c.queued-1, 0), r.Timestamp.Time
	case "remove":
		c.queued = max(c.queued-1, 0)
	default:
		c.queued = 0
	}
}

// goesOn reports whether another turn follows a rest that began then, and when that became due.
func (c *conversation) goesOn(rest time.Time) (due time.Time, ok bool) {
	if c.ending == turnOpen {
		return c.startedAt, c.startedAt.After(rest)
	}
	// A prompt's leaving the queue can be written before the reply that it waited for.
	return rest, c.queued > 0 || c.ending != turnNone && c.dequeuedAt.After(c.endedAt)
}

// takeStart takes a record too long to parse. A result names its call before its content.
func (c *conversation) takeStart(start []byte) {
	start = start[:min(len(start), 4<<10)]
	c.pending = slices.DeleteFunc(c.pending, func(p call) bool { return bytes.Contains(start, []byte(`"tool_use_id":"`+p.id+`"`)) })
}

func (c *conversation) takeUser(r record) {
	for _, b := range r.Message.Content {
		switch {
		case b.Type == "tool_result":
			c.ending, c.wroteAt = turnOpen, r.Timestamp.Time
			c.pending = slices.DeleteFunc(c.pending, func(p call) bool { return p.id == b.ToolUseID })
		case b.Type != "text":
		case strings.HasPrefix(b.Text, "[Request interrupted by user"), strings.HasPrefix(b.Text, "<local-command-"):
			c.end(turnDropped, r)
		default:
			if c.ending != turnOpen || r.Origin.Kind != "" {
				c.startedAt, c.pending = r.Timestamp.Time, nil
			}
			c.ending, c.reply = turnOpen, ""
			// Text that the program adds is in tags.
			if c.firstPrompt == "" && (r.Origin.Kind == "human" || r.Origin.Kind == "") && !strings.HasPrefix(b.Text, "<") {
				c.firstPrompt = harness.Truncate(text.FirstLine(b.Text))
			}
		}
	}
}

func (c *conversation) takeAssistant(r record) {
	// A resume closes an unfinished turn with a message of its own making.
	if r.Message.Model == "<synthetic>" && !r.IsAPIError {
		return
	}
	// Each block is a record. A new message means that every earlier call has had its result.
	if r.Message.ID != c.messageID {
		c.messageID, c.reply, c.pending = r.Message.ID, "", nil
	}
	c.ending = turnOpen
	for _, b := range r.Message.Content {
		switch b.Type {
		case "text":
			c.reply = cmp.Or(c.reply, harness.Truncate(text.FirstLine(b.Text)))
		case "tool_use":
			c.pending, c.wroteAt = append(c.pending, describeCall(b)), r.Timestamp.Time
		}
	}
	switch {
	case r.IsAPIError:
		c.end(turnFailed, r)
	case len(c.pending) == 0 && r.Message.StopReason != "tool_use" && (r.Message.StopReason != "" || c.reply != ""):
		c.end(turnReplied, r)
	}
}

func (c *conversation) end(how turnEnding, r record) {
	c.ending, c.endedAt, c.pending, c.worked = how, r.Timestamp.Time, nil, 0
	if !c.startedAt.IsZero() {
		c.worked = c.endedAt.Sub(c.startedAt)
	}
}
