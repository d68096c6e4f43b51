package gemini

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// Reader implements harness.Reader.
type Reader struct{}

// Turns implements harness.Reader.
func (Reader) Turns(ctx context.Context, a agent.Agent, n int) ([]harness.Turn, error) {
	if a.Local.Transcript == "" && !a.State.Ended() {
		return nil, errors.New("perch cannot tell which of Gemini CLI's chat files is this session's")
	}
	var h history
	return harness.LastTurns(ctx, a.Local.Transcript, n, func(found *[]harness.Turn, line []byte) {
		if h.turns != found {
			h = history{turns: found}
		}
		h.take(line)
	})
}

type history struct {
	decoder
	turns *[]harness.Turn
	// sure counts the turns before any prompt that may be a copy.
	sure int
	// reply is the id of the last one, which is written again once its tools have run.
	reply string
	tools int
}

func (h *history) take(line []byte) {
	switch e, r := h.decode(line); e {
	case prompted:
		*h.turns = append(*h.turns, harness.Turn{Role: harness.User, Text: r.Content.text, At: r.Timestamp})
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
	if n := len(*h.turns); n == 0 || (*h.turns)[n-1].Role != harness.Assistant {
		*h.turns = append(*h.turns, harness.Turn{Role: harness.Assistant, At: r.Timestamp})
	}
	turn := &(*h.turns)[len(*h.turns)-1]
	if r.ID != h.reply {
		turn.Text, h.reply, h.tools = strings.TrimSpace(turn.Text+"\n\n"+r.Content.text), r.ID, 0
	}
	for ; h.tools < len(r.ToolCalls); h.tools++ {
		call := r.ToolCalls[h.tools]
		turn.Tools = append(turn.Tools, harness.Summary(call.Name, cmp.Or(call.Args.Command, call.Args.Path)))
	}
}
