package desktop

import (
	"cmp"
	"context"
	"time"
)

// AwayAfter is how long without a key or a movement makes a person away.
const AwayAfter = 3 * time.Minute

// Presence is what the system says of whether the person is at the machine. What it does not say is zero.
type Presence struct {
	// Locked is also set while a screen saver covers the screen.
	Locked bool
	// Idle is the time since the last key or movement.
	Idle time.Duration
}

// Away is false wherever the system cannot tell.
func (p Presence) Away() bool { return p.Locked || p.Idle >= AwayAfter }

// or takes a lock from either, and the other's idle time where this has none.
func (p Presence) or(other Presence) Presence {
	return Presence{Locked: p.Locked || other.Locked, Idle: cmp.Or(p.Idle, other.Idle)}
}

// Presence asks about perch's own session. It starts no service, and keeps nothing open.
func (d *Desktop) Presence(ctx context.Context) Presence {
	ctx, cancel := context.WithTimeout(ctx, 3*callTimeout)
	defer cancel()
	var p Presence
	if ask := d.SystemOf(d.Own).Presence; ask != nil {
		p = ask(ctx)
	}
	return p.or(loginPresence(ctx))
}
