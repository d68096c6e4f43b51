package rig

import "strings"

// NotInPs checks that no command line in the world holds a text.
func (w *World) NotInPs(text string) {
	w.T.Helper()
	for line := range strings.Lines(w.Must("ps", "-eww", "-o", "args")) {
		if strings.Contains(line, text) {
			w.T.Errorf("ps shows %s", line)
		}
	}
}

// HeardOnceInPrivate checks that a first prompt, which has had its reply, ran once and is on no command line.
func (w *World) HeardOnceInPrivate(prompt string) {
	w.T.Helper()
	w.NotInPs(prompt)
	if w.Model.Heard(prompt) != 1 {
		w.T.Errorf("the model heard %q", w.Model.Prompts())
	}
}
