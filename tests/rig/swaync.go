package rig

// SwayNC starts sway with SwayNotificationCenter, whose banners go after one second. Of Desktop's methods, those that need no X server work.
func (w *World) SwayNC() *Desktop {
	w.T.Helper()
	d := &Desktop{w: w, Bus: w.SessionBus()}
	d.banners = w.monitorBanners()
	w.Sway()
	w.Setenv("NO_AT_BRIDGE", "1")
	w.Setenv("GSETTINGS_BACKEND", "memory")
	w.WriteFile(Home+"/.config/swaync/config.json", `{"timeout": 1, "transition-time": 0}`)
	d.startService(notificationsName, "swaync")
	return d
}
