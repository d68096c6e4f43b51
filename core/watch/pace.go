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
	const few, eachRow, longest = 25, time.Millisecond, 150 * time.Millisecond
	if w.snapshot == nil {
		return 0
	}
	return min(time.Duration(max(len(w.snapshot.Agents)-few, 0))*eachRow, longest)
}
