package watch

import (
	"time"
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

const (
	// patience is the longest that one step waits for all its reads together.
	patience = 100 * time.Millisecond
	// slowAfter is when a read is logged as slow, and no list waits for it any more.
	slowAfter = 2 * time.Second
)

// reader runs reads that are quick as a rule and may hang, as in a network folder, one at a time.
type reader struct {
	busy bool
	// slow is set while the read under way has lasted past slowAfter.
	slow bool
	// next is the latest read that was asked for meanwhile.
	next func()
}

// read runs work beside the loop, and then on the loop the function that work returns: before read itself
// returns if that is soon enough, else in a later step. Work must leave the loop's fields alone. The log calls it subject.
func (w *Watcher) read(r *reader, subject string, work func() (take func())) {
	if r.busy {
		r.next = func() { w.read(r, subject, work) }
		return
	}
	answer := make(chan func(), 1)
	go func() { answer <- work() }()
	if take := w.awaitBriefly(answer); take != nil {
		take()
		return
	}
	r.busy = true
	w.lateReads[r] = true
	go func() {
		var take func()
		select {
		case take = <-answer:
		case <-time.After(slowAfter):
			w.post(func() {
				r.slow = true
				delete(w.lateReads, r)
			})
			w.Log.Warn("slow to answer", "subject", subject)
			take = <-answer
		}
		w.post(func() {
			next := r.next
			*r = reader{}
			delete(w.lateReads, r)
			take()
			if next != nil {
				next()
			}
		})
	}()
}

// awaitBriefly returns nil once the step's patience is spent.
func (w *Watcher) awaitBriefly(answer <-chan func()) func() {
	began := time.Now()
	defer func() { w.waited += time.Since(began) }()
	select {
	case take := <-answer:
		return take
	case <-time.After(patience - w.waited):
		return nil
	}
}
