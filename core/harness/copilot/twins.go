package copilot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// loadSpan is how far the first event of a process may be from the line that it logs as it loads the session.
const loadSpan = 2 * time.Second

// chains tells apart the events of terminals that have one session open, and so share its file. Each process
// starts a chain with a session.start or a session.resume, and names its own last event as the parent of the next.
type chains struct {
	// ownEnd is the last event of this process, and foreignEnds holds that of each other.
	ownEnd      string
	foreignEnds []string
}

// isForeign reports whether another terminal wrote an event. It must see each one, in order.
func (h *history) isForeign(e event) (foreign bool) {
	at := slices.Index(h.foreignEnds, e.Parent)
	switch {
	// The records of a side question or a compaction are in no chain.
	case strings.HasPrefix(e.Type, "model."):
		return false
	case e.Type == "session.start", e.Type == "session.resume":
		held, shared := h.process.locks(h.id)
		foreign = shared && !h.process.loadedAt(e.At, held)
	case at >= 0:
		h.foreignEnds[at] = e.ID
		return true
	// The chain began before the part of the file that was read. A process takes a lock when it first writes.
	case h.ownEnd == "" || e.Parent != h.ownEnd:
		held, shared := h.process.locks(h.id)
		foreign = shared && !held
	}
	if foreign {
		h.foreignEnds = append(h.foreignEnds, e.ID)
	} else {
		h.ownEnd = e.ID
	}
	return foreign
}

// locks reports whether the process holds a lock on a session, and whether another does.
func (f *finder) locks(session string) (held, shared bool) {
	own := f.lockPath(session)
	entries, _ := os.ReadDir(filepath.Dir(own)) // with no folder there are no events either
	for _, entry := range entries {
		if isLock, _ := filepath.Match("inuse.*.lock", entry.Name()); isLock {
			held = held || entry.Name() == filepath.Base(own)
			shared = shared || entry.Name() != filepath.Base(own)
		}
	}
	return held, shared
}

// loadedAt reports whether the process loaded a session at that time. With a quiet log, its lock is all there is to go by.
func (f *finder) loadedAt(at time.Time, holdsLock bool) bool {
	if len(f.loads) == 0 {
		return holdsLock
	}
	return slices.ContainsFunc(f.loads, func(load time.Time) bool { return at.Sub(load).Abs() < loadSpan })
}
