package rig

import "syscall"

// Names on the bus, for Desktop.PIDOf.
const (
	BusService = "org.freedesktop.DBus"
	// PanelService belongs to the panel's tray, which is a process of its own.
	PanelService    = trayHostName
	NotifierService = notificationsName
)

// PIDOf is the process that owns a name on the bus.
func (d *Desktop) PIDOf(service string) int {
	d.w.T.Helper()
	var pid uint32
	d.w.Check(d.Bus.BusObject().Call(BusService+".GetConnectionUnixProcessID", 0, service).Store(&pid))
	return int(pid)
}

// StopBus ends the session bus, and the panel and dunst with it.
func (d *Desktop) StopBus() {
	d.w.T.Helper()
	pid := d.PIDOf(BusService)
	d.w.Signal(pid, syscall.SIGTERM)
	d.w.Eventually("the bus to end", func() bool { return !Alive(pid) })
	for _, p := range []*Process{d.panel, d.dunst} {
		if p != nil {
			_ = p.cmd.Process.Kill() // most end by themselves
			p.Wait()
		}
	}
}

// StartBus starts a new session bus at the old address, with nothing on it. Sent and Showing begin afresh.
func (d *Desktop) StartBus() {
	d.w.T.Helper()
	d.Bus = d.w.SessionBus()
	d.banners = d.w.monitorBanners()
}
