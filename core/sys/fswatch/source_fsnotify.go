//go:build !darwin && !maclike

package fswatch

import "github.com/fsnotify/fsnotify"

const limitCure = "raise fs.inotify.max_user_watches and max_user_instances"

type notifier struct{ events *fsnotify.Watcher }

func openSource(w *Watcher) (source, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	go func() {
		for event := range events.Events {
			// A change of attributes counts as a replacement: a deleted file that is still open gives no other event.
			w.report(event.Name, !event.Has(fsnotify.Write))
		}
	}()
	go func() {
		for range events.Errors {
			w.reportAll()
		}
	}()
	return notifier{events}, nil
}

func (n notifier) add(path string) error { return n.events.Add(path) }
func (n notifier) remove(path string)    { _ = n.events.Remove(path) }
func (n notifier) close()                { _ = n.events.Close() }
