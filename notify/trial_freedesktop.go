//go:build !darwin && !windows

package notify

import "context"

var _ lister = (*freedesktop)(nil)

// delivered goes by the id that the service gave, since the specification has no way to list notifications.
func (f *freedesktop) delivered(_ context.Context, t tag) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.live[t] != nil && f.live[t].id != 0, nil
}
