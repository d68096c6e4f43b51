package desktop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"
)

// bus is a private connection: the shared one belongs to the tray, and would start a bus where there is none.
type bus struct{ *dbus.Conn }

// onBus connects for the length of one exchange.
func onBus(ctx context.Context, s Session, exchange func(context.Context, bus) error) error {
	address := cmp.Or(s["DBUS_SESSION_BUS_ADDRESS"], "unix:path="+s.runtimeDir()+"/bus")
	if !strings.HasPrefix(address, "unix:") {
		return fmt.Errorf("the session bus at %s is not a local socket", address)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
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
