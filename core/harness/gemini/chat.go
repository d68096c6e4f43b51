package gemini

import (
	"io"
	"slices"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/text"
)

const (
	// tailWindow holds the copy of a long history, and the cancel before it.
	tailWindow = 8 << 20
	headWindow = 128 << 10
)

// turn is how far the latest turn has come.
type turn struct {
	last event
	// id, at and text are those of the record that said so.
	id, text  string
	at, began time.Time
}

// chat follows one conversation's file.
type chat struct {
	tail files.Tail
	decoder
	turn
	// sure is the turn before any prompt that may be a copy.
	sure turn
	// open is the calls of the last reply that have no result yet.
	open []toolCall
	// strange is set from a message of an unknown kind until the next that moves a turn on.
	strange bool
	title   string
	err     error
}

func (c *chat) read() {
	c.err = c.tail.Read(tailWindow, func() { c.decoder, c.turn, c.sure, c.open, c.strange = decoder{}, turn{}, turn{}, nil, false }, c.take)
	if c.title == "" && c.last != nothing {
		c.title = firstPrompt(c.tail.Path)
	}
}

func (c *chat) take(line []byte) {
	e, r := c.decode(line)
	if e != nothing {
		c.strange = e == foreign
		c.open = slices.DeleteFunc(r.ToolCalls, func(call toolCall) bool { return call.Status != "scheduled" })
	}
	switch {
	case e == nothing, e == foreign:
	case e == undone:
		c.turn = c.sure
	case e == prompted:
		c.turn = turn{last: e, id: r.ID, at: r.Timestamp, began: r.Timestamp}
	// A command such as /mcp records its errors too, and is no turn.
	case e == failed && c.last == nothing:
	default:
		if e == failed {
			r.Content.text = reason(r.Content.text)
		}
		c.turn = turn{last: e, id: r.ID, at: r.Timestamp, began: c.began, text: harness.Truncate(text.FirstLine(r.Content.text))}
		c.sure = c.turn
	}
}

func firstPrompt(path string) (prompt string) {
	var d decoder
	eachAtStart(path, headWindow, func(line []byte) {
		if prompt != "" {
			return
		}
		if e, r := d.decode(line); e == prompted {
			prompt = harness.Truncate(text.FirstLine(r.Content.text))
		}
	})
	return prompt
}

func eachAtStart(path string, window int64, each func(line []byte)) {
	if file, _, err := files.Open(path); err == nil {
		defer file.Close()
		_ = files.EachLine(io.NewSectionReader(file, 0, window), each) // what could be read will do
	}
}
