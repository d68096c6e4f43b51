package watch

// SetProblem shows a lasting failure of another part of perch as a problem. Nil clears it.
func (w *Watcher) SetProblem(source string, failure error) {
	w.post(func() {
		if w.reported == nil {
			w.reported = map[string]error{}
		}
		if w.reported[source] = failure; failure == nil {
			delete(w.reported, source)
		}
	})
}
