package watch

import "time"

// post hands work to the loop, from another goroutine.
func (w *Watcher) post(job func()) {
	select {
	case w.inbox <- job:
	case <-w.done:
	}
}

// drainInbox lets answers that came together share one step.
func (w *Watcher) drainInbox() {
	const most = 1000
	for range most {
		select {
		case job := <-w.inbox:
			job()
		default:
			return
		}
	}
}

// breather is the pause after a step. A step costs in proportion to the rows, and so does their rate of change:
// in a crowd, changes are left to gather.
func (w *Watcher) breather() time.Duration {
	const few, eachRow, longest = 25, 2 * time.Millisecond, 350 * time.Millisecond
	if w.snapshot == nil {
		return 0
	}
	return min(time.Duration(max(len(w.snapshot.Agents)-few, 0))*eachRow, longest)
}

// roundIsDue reports whether this tick looks into every agent's pane, which in a crowd only some do.
func (w *Watcher) roundIsDue() bool {
	const agentsATick, mostSkipped = 50, 4
	if w.skipped < min(len(w.placements)/agentsATick, mostSkipped) {
		w.skipped++
		return false
	}
	w.skipped = 0
	return true
}
