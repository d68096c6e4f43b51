package desktop

import (
	"context"
	"time"
)

// screenSaver asks the services that lock a desktop.
type screenSaver struct{ session Session }

func (s screenSaver) away(ctx context.Context) bool {
	var away bool
	_ = onBus(ctx, s.session, func(ctx context.Context, b bus) error { // no answer is no proof
		away = locked(ctx, b) || idleInMutter(ctx, b)
		return nil
	})
	return away
}

func locked(ctx context.Context, b bus) bool {
	for _, owner := range []string{"freedesktop", "gnome", "xfce", "cinnamon", "mate"} {
		var active bool
		service := "org." + owner + ".ScreenSaver"
		if b.call(ctx, service, "/org/"+owner+"/ScreenSaver", service+".GetActive").Store(&active) == nil && active {
			return true
		}
	}
	return false
}

func idleInMutter(ctx context.Context, b bus) bool {
	const service = "org.gnome.Mutter.IdleMonitor"
	var idle uint64
	err := b.call(ctx, service, "/org/gnome/Mutter/IdleMonitor/Core", service+".GetIdletime").Store(&idle)
	return err == nil && idle >= uint64(longAway/time.Millisecond)
}
