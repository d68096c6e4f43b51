package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Exits runs a command that has to end with that code, and to print all the texts on either stream.
func (w *World) Exits(c Cmd, code int, texts ...string) Result {
	w.T.Helper()
	result := w.Exec(c)
	if result.Code != code || !containsAll(result.Stdout+result.Stderr, texts) {
		w.T.Fatalf("%.200s: want exit %d and %q, got %v", c, code, texts, result)
	}
	return result
}

// Fails runs a command that has to end with that code, give that reason on stderr, and print nothing else.
func (w *World) Fails(c Cmd, code int, reason string) {
	w.T.Helper()
	result := w.Exec(c)
	if result.Code != code || !strings.Contains(result.Stderr, reason) || result.Stdout != "" {
		w.T.Fatalf("%.200s: want exit %d and %q, got %v", c, code, reason, result)
	}
}

// Refuses runs a perch command that a guard has to refuse for that reason.
func (w *World) Refuses(reason string, args ...string) {
	w.T.Helper()
	w.Fails(PerchCommand(args...), 3, reason)
}

// WantIn fails the test unless text has every part.
func (w *World) WantIn(text string, parts ...string) {
	w.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.T.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

// AwaitHeard waits until a prompt with that text has reached the model.
func (w *World) AwaitHeard(text string) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("the model to hear %.80q", text), func() bool { return w.Model.Heard(text) > 0 })
}

// Exists reports whether there is a file at the path that the parts make.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
