package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

// adopter is a sender whose notifications outlive the process, and can be taken over by the next.
type adopter interface {
	// receipts covers the notifications that stay until they are withdrawn.
	receipts() receipts
	// adopt reports whether the service that gave the receipts still runs.
	adopt(context.Context, receipts) bool
}

// receipts is what a service knows perch's notifications by.
type receipts struct {
	Service string          `json:"service"`
	ByKey   map[key]receipt `json:"by_key"`
}

type receipt struct {
	ID     uint32 `json:"id"`
	Closed bool   `json:"closed,omitempty"`
}

// toldCall is a call that the person has been told of.
type toldCall struct {
	Kind       kind      `json:"kind"`
	WaitID     string    `json:"wait_id,omitempty"`
	Finished   int64     `json:"finished,omitempty"`
	Announced  time.Time `json:"announced"`
	Summarised bool      `json:"summarised,omitempty"`
	Reminded   bool      `json:"reminded,omitempty"`
	Inherited  bool      `json:"inherited,omitempty"`
}

type ledgerPage struct {
	Receipts receipts              `json:"receipts"`
	Calls    map[agent.ID]toldCall `json:"calls"`
}

// ledger is a file of what is on screen, so that the start after a crash neither repeats nor strands an alert.
// It holds no text of an agent's. Without it there is one alert too many, so a failure is no error.
type ledger struct {
	path    string
	sender  adopter
	written []byte
}

// openLedger has the rules and the sender go on from where a killed perch stopped.
func openLedger(ctx context.Context, path string, out *outbox, r *rules) *ledger {
	sender, ok := out.sender.(adopter)
	if !ok || path == "" {
		return &ledger{}
	}
	l := &ledger{path: path, sender: sender}
	l.written, _ = files.Read(path, 1<<20)
	var page ledgerPage
	if json.Unmarshal(l.written, &page) == nil && sender.adopt(ctx, page.Receipts) {
		r.resumed, r.shown = page.Calls, map[key]alert{}
		for k := range page.Receipts.ByKey {
			r.shown[k], out.showing[k] = alert{key: k}, true
		}
	}
	return l
}

func (l *ledger) record(calls map[agent.ID]*call) {
	if l.sender == nil {
		return
	}
	page := ledgerPage{Receipts: l.sender.receipts(), Calls: map[agent.ID]toldCall{}}
	for id, c := range calls {
		if !c.announced.IsZero() && c.kind != kindFinish {
			page.Calls[id] = toldCall{
				Kind: c.kind, WaitID: c.waitID, Finished: c.finished, Announced: c.announced,
				Summarised: c.summarised, Reminded: c.reminded, Inherited: c.inherited,
			}
		}
	}
	if len(page.Calls) == 0 {
		l.clear()
	} else if content, err := json.Marshal(page); err == nil && !bytes.Equal(content, l.written) && files.Replace(l.path, content, 0o600) == nil {
		l.written = content
	}
}

func (l *ledger) clear() {
	if l.written != nil {
		_ = os.Remove(l.path)
		l.written = nil
	}
}

// resume takes up the calls that a killed perch had told of, and that still stand.
func (r *rules) resume() {
	for id, told := range r.resumed {
		if c := r.calls[id]; c != nil && c.occasion == (occasion{kind: told.Kind, waitID: told.WaitID, finished: told.Finished}) {
			c.announced, c.summarised, c.reminded, c.inherited = told.Announced, told.Summarised, told.Reminded, told.Inherited
		}
	}
	r.resumed = nil
}
