package gemini

import (
	"context"
	"errors"

	"perch/core/agent"
	"perch/core/harness"
)

// reader implements harness.Reader.
type reader struct{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	if a.Local.Transcript == "" && !a.State.Ended() {
		return nil, errors.New("perch cannot tell which of Gemini CLI's chat files is this session's")
	}
	var h history
	return harness.LastTurns(ctx, a.Local.Transcript, n, func(found *[]agent.Turn, line []byte) {
		if h.turns != found {
			h = history{turns: found}
		}
		h.take(line)
	})
}

type history struct {
	decoder
	turns *[]agent.Turn
	// sure counts the turns before any prompt that may be a copy.
	sure int
	// reply is the id of the last one, which is written again once its tools have run.
	reply string
	tools int
}

func (h *history) take(line []byte) {
	switch e, r := h.decode(line); e {
	case prompted:
		*h.turns = append(*h.turns, agent.Turn{Role: agent.User, Text: r.Content.text, At: r.Timestamp})
	case undone:
		*h.turns = (*h.turns)[:h.sure]
	case failed:
		r.Content.text = reason(r.Content.text)
		fallthrough
	case replied, toolsRan:
		h.takeReply(r)
		fallthrough
	case cancelled:
		h.sure = len(*h.turns)
	case nothing, foreign:
	}
}

func (h *history) takeReply(r record) {
	var said string
	if r.ID != h.reply {
		said, h.reply, h.tools = r.Content.text, r.ID, 0
	}
	var tools []string
	for ; h.tools < len(r.ToolCalls); h.tools++ {
		call := r.ToolCalls[h.tools]
		tools = append(tools, harness.Summary(call.Name, call.Args.subject()))
	}
	harness.Reply(h.turns, r.Timestamp, said, tools...)
}
