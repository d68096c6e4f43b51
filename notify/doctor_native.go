//go:build darwin || windows

package notify

import "context"

// Available reports whether a notification sent now would show. These systems always have a service, and a centre holds a post for consent.
func Available(context.Context) bool { return true }
