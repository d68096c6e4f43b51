package desktop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// Session holds the variables that lead to one graphical session.
type Session map[string]string

func sessionVariables() []string {
	return []string{
		"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
		"XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE",
	}
}

func (s Session) key() string { return s["DISPLAY"] + "\x00" + s["WAYLAND_DISPLAY"] }

// Environ returns the variables as NAME=value, for a program that is to open a window there.
func (s Session) Environ() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		entries = append(entries, name+"="+s[name])
	}
	return entries
}

// Is reports whether the session's desktop has that name, such as "GNOME".
func (s Session) Is(desktop string) bool {
	return slices.ContainsFunc(strings.Split(s["XDG_CURRENT_DESKTOP"], ":"), func(name string) bool {
		return strings.EqualFold(name, desktop)
	})
}

// Wayland reports whether it is a Wayland session.
func (s Session) Wayland() bool { return s["WAYLAND_DISPLAY"] != "" }

// sessionOf returns the session that the first of these processes to have one started in, else perch's own.
func (d *Desktop) sessionOf(pids ...int) Session {
	if (Session{}).Graphical() {
		return d.Own // a system that needs no variables has only the one
	}
	for _, pid := range pids {
		env, _ := d.Procs.Env(pid, sessionVariables()...)
		maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
		theirs := Session(env)
		if !theirs.Graphical() {
			continue
		}
		if d.Own.Graphical() && !d.Own.sharesDisplay(theirs) {
			return theirs
		}
		// A terminal started by a service manager has the display, and often little else.
		merged := Session{}
		maps.Copy(merged, d.Own)
		maps.Copy(merged, theirs)
		return merged
	}
	return d.Own
}

func (s Session) sharesDisplay(other Session) bool {
	if s.Wayland() && other.Wayland() {
		return s["WAYLAND_DISPLAY"] == other["WAYLAND_DISPLAY"]
	}
	return s["DISPLAY"] == other["DISPLAY"]
}

// Session returns where a new window belongs: perch's own session, or failing that the first
// that one of these processes started in and that still runs.
func (d *Desktop) Session(pids ...int) (Session, error) {
	if d.Own.Graphical() {
		return d.Own, nil
	}
	for _, pid := range pids {
		if theirs := d.sessionOf(pid); theirs.Graphical() && theirs.running() {
			return theirs, nil
		}
	}
	return nil, errNoDisplay
}

// replyLimit is far above the longest list of windows.
const replyLimit = 16 << 20

// dial returns a connection for one exchange, with its deadline set.
func dial(ctx context.Context, socket string) (net.Conn, error) {
	deadline := time.Now().Add(callTimeout)
	if sooner, ok := ctx.Deadline(); ok && sooner.Before(deadline) {
		deadline = sooner
	}
	conn, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(deadline) // fails only on a closed connection
	return conn, nil
}

func (s Session) runtimeDir() string {
	return cmp.Or(s["XDG_RUNTIME_DIR"], "/run/user/"+strconv.Itoa(os.Getuid()))
}

// await polls for what another program does in its own time, and reports whether it came.
func await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 40*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

// bus is a private connection: the shared one belongs to the tray, and would start a bus where there is none.
type bus struct{ *dbus.Conn }

// withBus connects for the length of one exchange.
func withBus(ctx context.Context, s Session, exchange func(context.Context, bus) error) error {
	return withBusFor(ctx, s, callTimeout, exchange)
}

func withBusFor(ctx context.Context, s Session, limit time.Duration, exchange func(context.Context, bus) error) error {
	address := cmp.Or(s["DBUS_SESSION_BUS_ADDRESS"], "unix:path="+s.runtimeDir()+"/bus")
	if !strings.HasPrefix(address, "unix:") {
		return fmt.Errorf("the session bus at %s is not a local socket", address)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("cannot reach the session bus: %w", err)
	}
	defer conn.Close()
	return exchange(ctx, bus{conn})
}

// call never starts the service.
func (b bus) call(ctx context.Context, service, path, method string, args ...any) *dbus.Call {
	return b.Object(service, dbus.ObjectPath(path)).CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...)
}
