package watch

import (
	"context"
	"time"

	"perch/core/agent"
)

// Subscribe returns a channel that holds the latest snapshot: first the present
// one, then each change. A slow reader skips some and stalls nobody.
func (w *Watcher) Subscribe(ctx context.Context) <-chan agent.Snapshot {
	subscriber := make(chan agent.Snapshot, 1)
	go func() {
		w.post(func() {
			// A command must see what the one before it did, without waiting for an event or a tick.
			w.memory.reload(w.State)
			w.reloadSettings()
			w.scan()
			w.files.Poll()
			for _, pl := range w.placements {
				pl.listenedAt = time.Time{}
			}
			w.newcomers[subscriber] = time.Now()
		})
		select {
		case <-ctx.Done():
			w.post(func() {
				delete(w.newcomers, subscriber)
				delete(w.subscribers, subscriber)
			})
		case <-w.done:
		}
	}()
	return subscriber
}

// welcome gives new subscribers their first snapshot. A command may be about an agent
// that has only just been found, so they wait a moment for rows that are being placed.
func (w *Watcher) welcome() {
	for subscriber, came := range w.newcomers {
		if w.snapshot != nil && (!w.placing || time.Since(came) >= firstLocate) {
			delete(w.newcomers, subscriber)
			w.subscribers[subscriber] = true
			agent.Offer(subscriber, *w.snapshot)
		}
	}
}

// Latest returns the last snapshot, which is empty before the first. Unlike Subscribe, it has nothing checked again.
func (w *Watcher) Latest() agent.Snapshot {
	if s := w.latest.Load(); s != nil {
		return *s
	}
	return agent.Snapshot{}
}
