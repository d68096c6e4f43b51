package watch

import (
	"context"

	"perch/core/agent"
)

// Subscribe returns a channel that holds the latest snapshot: first the present
// one, then each change. A slow reader skips some and stalls nobody.
func (w *Watcher) Subscribe(ctx context.Context) <-chan agent.Snapshot {
	subscriber := make(chan agent.Snapshot, 1)
	go func() {
		w.post(func() {
			// A command must see what the one before it did, without waiting for an event or a tick.
			w.memory.reload(w.Marks)
			w.reloadSettings()
			w.scan()
			w.files.Poll()
			w.subscribers[subscriber] = false
		})
		select {
		case <-ctx.Done():
			w.post(func() { delete(w.subscribers, subscriber) })
		case <-w.done:
		}
	}()
	return subscriber
}

// welcome gives new subscribers their first snapshot.
func (w *Watcher) welcome() {
	for subscriber, served := range w.subscribers {
		if !served && w.snapshot != nil {
			w.subscribers[subscriber] = true
			agent.Offer(subscriber, *w.snapshot)
		}
	}
}
