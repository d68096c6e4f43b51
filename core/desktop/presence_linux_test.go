package desktop

import (
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

func TestLogindIsBelievedOnlyOfAGraphicalSession(t *testing.T) {
	now := time.Unix(7200, 0)
	for _, c := range []struct {
		kind         string
		locked, idle bool
		want         Presence
	}{
		{"wayland", true, false, Presence{Locked: true}},
		{"x11", false, true, Presence{Idle: time.Hour}},
		{"tty", false, true, Presence{}},
	} {
		session := map[string]dbus.Variant{
			"Type": dbus.MakeVariant(c.kind), "LockedHint": dbus.MakeVariant(c.locked),
			"IdleHint": dbus.MakeVariant(c.idle), "IdleSinceHint": dbus.MakeVariant(uint64(3600e6)),
		}
		if got := presenceByHints(session, now); got != c.want {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
	if got := presenceByHints(nil, now); got != (Presence{}) {
		t.Errorf("no session gives %+v", got)
	}
}
