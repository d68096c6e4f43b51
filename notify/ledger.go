package notify

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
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
	// ID is zero for one whose sending the service had not answered when perch quit.
	ID     uint32 `json:"id"`
	Closed bool   `json:"closed,omitempty"`
}

// toldNeed is a need that the person has been told of.
type toldNeed struct {
	alertKey
	Announced time.Time `json:"announced"`
	Shared    tag       `json:"shared,omitempty"`
	Withdrawn bool      `json:"inherited,omitempty"`
}

// ledgerPage has the JSON names that released versions wrote.
type ledgerPage struct {
	Handles handles               `json:"receipts"`
	Needs   map[agent.ID]toldNeed `json:"calls"`
}

func (p ledgerPage) equal(other ledgerPage) bool {
	return p.Handles.Service == other.Handles.Service && maps.Equal(p.Handles.ByTag, other.Handles.ByTag) && maps.Equal(p.Needs, other.Needs)
}

// ledger is a file of what is on screen, so that the next start neither repeats nor strands an alert: after a crash,
// or a quit while the service hung. It holds no text of an agent's. Without it there is one alert too many, so a failure is only logged.
type ledger struct {
	path string
	// sender is nil where no ledger is kept.
	sender adopter
	// written is what the file holds, and nil while there is none.
	written *ledgerPage
	failing bool
}

// openLedger has the rules and the sender go on from where the last perch stopped.
func openLedger(ctx context.Context, path string, out *outbox, r *rules) *ledger {
	sender, ok := out.sender.(adopter)
	if !ok || path == "" {
		return &ledger{}
	}
	l := &ledger{path: path, sender: sender}
	content, err := files.Read(path, 1<<20)
	if err != nil {
		return l
	}
	l.written = &ledgerPage{}
	if json.Unmarshal(content, l.written) == nil && sender.adopt(ctx, l.written.Handles) {
		r.fromCrash = l.written.Needs
		r.shown = map[tag]alert{}
		for t := range l.written.Handles.ByTag {
			r.shown[t] = alert{tag: t}
			out.showing[t] = alert{tag: t}
		}
	} else if ctx.Err() != nil {
		return &ledger{} // the service hung until this perch quit too, so the file is for the next
	}
	return l
}

// record notes what is on screen and which needs were told of, if either has changed.
func (l *ledger) record(needs map[agent.ID]*need) {
	if l.sender == nil {
		return
	}
	page := ledgerPage{Handles: l.sender.handles(), Needs: map[agent.ID]toldNeed{}}
	for id, n := range needs {
		if !n.announced.IsZero() && stays(n.row) {
			page.Needs[id] = toldNeed{alertKey: n.alertKey, Announced: n.announced, Shared: n.shared, Withdrawn: n.withdrawn}
		}
	}
	switch {
	case len(page.Needs) == 0 && len(page.Handles.ByTag) == 0:
		l.clear()
	case l.written == nil || !page.equal(*l.written):
		l.write(page)
	}
}

func (l *ledger) write(page ledgerPage) {
	content, err := json.Marshal(page)
	if err == nil {
		err = files.Replace(l.path, content, 0o600)
	}
	if err == nil {
		l.written = &page
	} else if !l.failing {
		slog.Warn("cannot note which notifications are on screen", "error", err)
	}
	l.failing = err != nil
}

func (l *ledger) clear() {
	if l.written != nil {
		_ = os.Remove(l.path) // the next start closes what has closed already, which is harmless
		l.written = nil
	}
}
