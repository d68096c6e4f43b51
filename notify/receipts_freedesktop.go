//go:build !darwin && !windows

package notify

import "context"

func (f *freedesktop) receipts() receipts {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := receipts{Service: f.serviceLocked(), ByKey: map[key]receipt{}}
	for k, b := range f.live {
		if b.id != 0 && b.lasting() {
			r.ByKey[k] = receipt{ID: b.id, Closed: b.closed}
		}
	}
	return r
}

func (f *freedesktop) adopt(ctx context.Context, r receipts) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.conn == nil || f.meetLocked(ctx) != nil || f.serviceLocked() != r.Service {
		return false
	}
	for k, left := range r.ByKey {
		f.live[k] = &bubble{id: left.ID, closed: left.Closed}
	}
	return true
}

// serviceLocked names one run of the service. A unique name is unique only on its own bus.
func (f *freedesktop) serviceLocked() string { return f.busID + f.owner }
