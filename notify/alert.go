// Package notify tells the person when an agent needs them, and takes it back when the need is met.
// The rules are pure; a sender for each system carries out what they decide.
package notify

import (
	"context"

	"perch/core/agent"
)

// key names a notification. Showing the same key again replaces it.
type key string

// kind decides how insistent a notification is.
type kind int

const (
	kindWait kind = iota
	kindFailure
	kindFinish
	// kindNote is a one-off message from perch itself.
	kindNote
)

// alert is one notification. Its text is plain, and clean apart from the newlines of its body.
type alert struct {
	key   key
	kind  kind
	title string
	body  string
	// opens is the agent that a click goes to; a note has none.
	opens agent.ID
	// asks is the approval that its buttons answer, if it has any.
	asks agent.Ask
}

// lasting reports whether the alert should stay on screen until it is withdrawn.
func (a alert) lasting() bool { return a.kind == kindWait || a.kind == kindFailure }

// post is an alert and the manner of showing it.
type post struct {
	alert
	// news is unset when only the wording changed, which must not bring back what the person closed.
	news  bool
	sound bool
}

// sender is one system's notifications. One goroutine calls it.
type sender interface {
	show(ctx context.Context, p post) error
	// withdraw accepts a key that is no longer showing.
	withdraw(ctx context.Context, k key) error
}
