package desktop

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

// screenSaver asks the services that lock a desktop.
type screenSaver struct{ session Session }

func (s screenSaver) presence(ctx context.Context) Presence {
	var p Presence
	_ = withBus(ctx, s.session, func(ctx context.Context, b bus) error { // no answer is no proof
		p = Presence{Locked: locked(ctx, b), Idle: idleInMutter(ctx, b)}
		return nil
	})
	return p
}

func locked(ctx context.Context, b bus) bool {
	active := func(service, owner string) bool {
		var on bool
		return b.call(ctx, service, "/org/"+owner+"/ScreenSaver", "org."+owner+".ScreenSaver.GetActive").Store(&on) == nil && on
	}
	for _, owner := range []string{"freedesktop", "gnome", "xfce", "cinnamon", "mate"} {
		if active("org."+owner+".ScreenSaver", owner) {
			return true
		}
	}
	// Since GNOME 40, org.gnome.ScreenSaver only stands in for this, and runs on demand.
	return active("org.gnome.Shell.ScreenShield", "gnome")
}

func idleInMutter(ctx context.Context, b bus) time.Duration {
	const service = "org.gnome.Mutter.IdleMonitor"
	var milliseconds int64
	if b.call(ctx, service, "/org/gnome/Mutter/IdleMonitor/Core", service+".GetIdletime").Store(&milliseconds) != nil {
		return 0
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// loginPresence has what the desktop, or a helper such as swayidle, has told logind.
func loginPresence(ctx context.Context) Presence {
	conn, err := dbus.ConnectSystemBus(dbus.WithContext(ctx))
	if err != nil {
		return Presence{}
	}
	defer conn.Close()
	var session map[string]dbus.Variant
	// With no answer there are no hints.
	_ = bus{conn}.call(ctx, "org.freedesktop.login1", "/org/freedesktop/login1/session/auto",
		"org.freedesktop.DBus.Properties.GetAll", "org.freedesktop.login1.Session").Store(&session)
	return presenceByHints(session, time.Now())
}

func presenceByHints(session map[string]dbus.Variant, now time.Time) Presence {
	// A session that `startx` began counts as idle ever since its console was last typed on.
	if kind := session["Type"].Value(); kind != "x11" && kind != "wayland" {
		return Presence{}
	}
	p := Presence{Locked: session["LockedHint"].Value() == true}
	var microseconds int64
	since, given := session["IdleSinceHint"]
	if given && session["IdleHint"].Value() == true && since.Store(&microseconds) == nil && microseconds > 0 {
		p.Idle = max(now.Sub(time.UnixMicro(microseconds)), 0)
	}
	return p
}
