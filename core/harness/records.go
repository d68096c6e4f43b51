package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
)

// ToolInput holds the arguments by which most programs' tools say what a call is about.
type ToolInput struct {
	Command, Path, Pattern, URL, Query, Question, Description string
	FilePath                                                  string `json:"file_path"`
}

// Call is that of a tool with this input.
func (in ToolInput) Call(at time.Time, id, tool string) ToolCall {
	call := ToolCall{At: at}
	call.ID = id
	call.Detail = Summary(tool, cmp.Or(in.Command, in.Question, in.Pattern, in.FilePath, in.Path, in.URL, in.Query, in.Description))
	return call
}

// Blocks is the content of a message, which a program writes as a list or as one string.
type Blocks[B any] struct {
	List []B
	Text string
}

var _ json.Unmarshaler = (*Blocks[any])(nil)

// UnmarshalJSON implements json.Unmarshaler.
func (b *Blocks[B]) UnmarshalJSON(raw []byte) error {
	if strings.HasPrefix(string(raw), `"`) {
		return Decode(raw, &b.Text)
	}
	return Decode(raw, &b.List)
}

// Words joins the string and what textOf finds in each block.
func (b Blocks[B]) Words(textOf func(B) string) string {
	words := []string{b.Text}
	for _, block := range b.List {
		words = append(words, textOf(block))
	}
	return strings.TrimSpace(strings.Join(Without(words, IsBlank), "\n"))
}

// Tree follows a log in which each record names its parent, so that a rewind leaves the abandoned turns out.
type Tree struct {
	leaf string
	// turnsAfter holds the turns as they were after each record. The last is a copy, since it may grow.
	turnsAfter map[string]branch
}

type branch struct{ earlier, last []agent.Turn }

// Place comes before the events of a record, and takes the fold's turns back to where its parent left them.
func (t *Tree) Place(f *Fold, id, parent string) {
	if !f.keepTurns || id == "" {
		return
	}
	if t.turnsAfter == nil {
		t.turnsAfter = map[string]branch{"": {}}
	} else {
		split := max(len(f.Turns)-1, 0)
		t.turnsAfter[t.leaf] = branch{f.Turns[:split], slices.Clone(f.Turns[split:])}
	}
	// A parent that is not known changes nothing: it may have been too long to read.
	from, known := t.turnsAfter[parent]
	if known && parent != t.leaf {
		f.Turns = slices.Concat(from.earlier, from.last)
		for i := range f.Turns {
			f.Turns[i].Tools = slices.Clip(f.Turns[i].Tools)
		}
	}
	t.leaf = id
}

// Call returns the open call with that id. It is zero if there is none.
func (f *Fold) Call(id string) ToolCall {
	for _, call := range f.Calls {
		if call.ID == id {
			return call
		}
	}
	return ToolCall{}
}

// SomeCall is what a row says of a prompt about one of the open calls, where nothing tells which.
func (f *Fold) SomeCall() string {
	switch len(f.Calls) {
	case 0:
		return ""
	case 1:
		return f.Calls[0].Detail
	}
	return fmt.Sprintf("One of %d calls", len(f.Calls))
}

// Retrying is the verdict while a request that has failed so many times is to be made again.
func (f *Fold) Retrying(failures int, reason string) Verdict {
	return GoesOn(agent.Pending{On: agent.OnRetry}, fmt.Sprintf("Retry %d · %s", failures, reason), f.Began)
}

// SeenWaiting is the verdict on a prompt that only its terminal shows. It is the same wait for as long as it has the same key.
func (pr *Process) SeenWaiting(p *Pass, need agent.Need, detail, key string) Verdict {
	v := Verdict{State: agent.Waiting, Need: need, Detail: detail, Since: p.Now}
	if pr.Verdict.State == agent.Waiting && strings.HasPrefix(pr.Verdict.Wait, key+"@") {
		v.Since = pr.Verdict.Since
	}
	v.Wait = key + "@" + v.Since.String()
	return v
}
