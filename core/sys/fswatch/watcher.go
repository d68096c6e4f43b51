// Package fswatch tells which of a set of paths have changed: by events where
// the system gives them, and by polling where it does not.
package fswatch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// floodSpell is how long everything is polled after events were lost, since a flood may go on.
const floodSpell = 5 * time.Second

// source is a system's file events. It reports to the Watcher that opened it.
type source interface {
	add(path string) error
	remove(path string)
	close()
}

// Watcher reports a file when it is written, replaced or removed, and a folder
// when entries come or go. It may report more than that. One goroutine calls it.
type Watcher struct {
	source source // nil when the system refused one
	// attached says, for each wanted path, whether events cover it.
	attached map[string]bool
	refusals map[string]error
	broken   error
	ready    chan struct{}
	moves    moves
	// flooded is when events were last lost, until floodSpell is over.
	flooded time.Time

	mu       sync.Mutex
	changed  map[string]bool
	detached map[string]bool
	// arrivals is set when a path that did not exist may do so now.
	arrivals bool
	overflow bool
}

// New returns a watcher of nothing.
func New() *Watcher {
	w := &Watcher{
		attached: map[string]bool{}, refusals: map[string]error{}, ready: make(chan struct{}, 1),
		changed: map[string]bool{}, detached: map[string]bool{}, moves: moves{watched: map[string]fs.FileInfo{}},
	}
	w.source, w.broken = openSource(w)
	return w
}

// Close ends all watching.
func (w *Watcher) Close() {
	if w.source != nil {
		w.source.close()
	}
}

// Ready receives when Take may have something.
func (w *Watcher) Ready() <-chan struct{} { return w.ready }

// Watch replaces the set of paths. A path is reported once when its watch begins,
// since it may have changed after the caller read it.
func (w *Watcher) Watch(paths []string) {
	wanted := make(map[string]bool, len(paths))
	for _, path := range paths {
		wanted[path] = w.attached[path]
	}
	for path, attached := range w.attached {
		if _, kept := wanted[path]; !kept {
			delete(w.refusals, path)
			if attached {
				w.source.remove(path)
				delete(w.moves.watched, path)
			}
		}
	}
	w.attached = wanted
	w.attach()
}

// Poll covers what events cannot: paths that did not exist, that the system refused to watch, or whose folder was moved.
func (w *Watcher) Poll() {
	if w.source == nil {
		w.source, w.broken = openSource(w)
	}
	w.attach()
	for path := range w.refusals {
		w.report(path, false)
	}
	for _, path := range w.moves.check() {
		w.report(path, true)
	}
	if w.flooded.IsZero() {
		return
	}
	for path := range w.attached {
		w.report(path, false)
	}
	if time.Since(w.flooded) >= floodSpell {
		w.flooded = time.Time{}
	}
}

// Problem says why some paths are polled, if any are.
func (w *Watcher) Problem() error {
	for _, err := range w.refusals {
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) {
			return errors.New("the system's limit on file watches is used up, so changes show a few seconds late; " + limitCure)
		}
	}
	if w.broken != nil {
		return fmt.Errorf("no file events, so changes show a few seconds late: %w", w.broken)
	}
	if !w.flooded.IsZero() {
		return errors.New("file events were lost in a flood, so perch also polls until it is over")
	}
	return nil
}

func (w *Watcher) attach() {
	for path, attached := range w.attached {
		if attached {
			continue
		}
		err := w.broken
		if err == nil {
			err = w.source.add(path)
		}
		_, polled := w.refusals[path]
		delete(w.refusals, path)
		switch {
		case err == nil:
			w.attached[path] = true
			w.moves.watched[path], _ = os.Stat(path)
			w.report(path, false)
		case !errors.Is(err, fs.ErrNotExist):
			w.refusals[path] = err
		case polled:
			w.report(path, false) // it has just gone
		}
	}
}

// Take returns the watched paths that changed since the last call.
func (w *Watcher) Take() map[string]bool {
	w.mu.Lock()
	changed, detached, arrivals, overflow := w.changed, w.detached, w.arrivals, w.overflow
	w.changed, w.detached, w.arrivals, w.overflow = map[string]bool{}, map[string]bool{}, false, false
	w.mu.Unlock()

	if overflow {
		detached, w.flooded = maps.Clone(w.attached), time.Now()
	}
	for path := range detached {
		w.detach(path, changed)
	}
	if len(detached) > 0 || arrivals {
		w.attach()
	}
	maps.DeleteFunc(changed, func(path string, _ bool) bool {
		_, wanted := w.attached[path]
		return !wanted
	})
	return changed
}

// detach drops the watches at and below a path that was replaced: they follow the old file.
func (w *Watcher) detach(path string, changed map[string]bool) {
	if !w.attached[path] {
		return
	}
	w.source.remove(path)
	delete(w.moves.watched, path)
	w.attached[path], changed[path] = false, true
	for child := range w.attached {
		if filepath.Dir(child) == path {
			w.detach(child, changed)
		}
	}
}

// report is called by the source. Replaced means that the path was made, removed or renamed.
func (w *Watcher) report(path string, replaced bool) {
	w.mu.Lock()
	w.changed[path] = true
	if replaced {
		w.detached[path], w.changed[filepath.Dir(path)] = true, true
	}
	w.mu.Unlock()
	w.wake()
}

// reportEntries is called by a source that does not say which of a folder's entries came or went.
func (w *Watcher) reportEntries(folder string) {
	w.mu.Lock()
	w.changed[folder], w.arrivals = true, true
	w.mu.Unlock()
	w.wake()
}

// reportAll is called by the source when it has lost events.
func (w *Watcher) reportAll() {
	w.mu.Lock()
	w.overflow = true
	w.mu.Unlock()
	w.wake()
}

func (w *Watcher) wake() {
	select {
	case w.ready <- struct{}{}:
	default:
	}
}
