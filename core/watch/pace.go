package watch

import (
	"time"

	"perch/core/agent"
)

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

// stepDelay is the pause after a step. A step costs in proportion to the rows, and so does their rate of change:
// in a crowd, changes are left to gather.
func (w *Watcher) stepDelay() time.Duration {
	const eachRow, longest = 1500 * time.Microsecond, 350 * time.Millisecond
	rows := len(w.Latest().Agents)
	if !agent.IsCrowd(rows) {
		return 0
	}
	return min(time.Duration(rows)*eachRow, longest)
}

// roundIsDue reports whether this tick looks into every agent's pane, which in a crowd only some do.
func (w *Watcher) roundIsDue() bool {
	const agentsATick, mostSkipped = 50, 4
	if rows := len(w.placements); agent.IsCrowd(rows) && w.skipped < min(rows/agentsATick, mostSkipped) {
		w.skipped++
		return false
	}
	w.skipped = 0
	return true
}
