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
	// handles covers the notifications that stay until they are withdrawn.
	handles() handles
	// adopt reports whether the service that gave the handles still runs.
	adopt(context.Context, handles) bool
}

// handles is what a service knows perch's notifications by.
type handles struct {
	Service string         `json:"service"`
	ByTag   map[tag]handle `json:"by_key"`
}

type handle struct {
	ID     uint32 `json:"id"`
	Closed bool   `json:"closed,omitempty"`
}

// toldNeed is a need that the person has been told of.
type toldNeed struct {
	Kind       kind      `json:"kind"`
	WaitID     string    `json:"wait_id,omitempty"`
	Finished   int64     `json:"finished,omitempty"`
	Announced  time.Time `json:"announced"`
	Summarised bool      `json:"summarised,omitempty"`
	Reminded   bool      `json:"reminded,omitempty"`
	Inherited  bool      `json:"inherited,omitempty"`
}

type ledgerPage struct {
	Handles handles               `json:"receipts"`
	Needs   map[agent.ID]toldNeed `json:"calls"`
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
	if json.Unmarshal(l.written, &page) == nil && sender.adopt(ctx, page.Handles) {
		r.resumed, r.shown = page.Needs, map[tag]alert{}
		for t := range page.Handles.ByTag {
			r.shown[t], out.showing[t] = alert{tag: t}, true
		}
	}
	return l
}

func (l *ledger) record(needs map[agent.ID]*need) {
	if l.sender == nil {
		return
	}
	page := ledgerPage{Handles: l.sender.handles(), Needs: map[agent.ID]toldNeed{}}
	for id, n := range needs {
		if !n.announced.IsZero() && n.kind != kindFinish {
			page.Needs[id] = toldNeed{
				Kind: n.kind, WaitID: n.waitID, Finished: n.finished, Announced: n.announced,
				Summarised: n.summarised, Reminded: n.reminded, Inherited: n.inherited,
			}
		}
	}
	if len(page.Needs) == 0 {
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
