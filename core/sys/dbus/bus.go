// Package dbus connects to the desktop's session bus.
//
// Only the tray may use dbus.SessionBus: it starts a stray bus where there is none, and fyne.io/systray 1.12
// listens on that shared connection and stops following the panel at the first signal it does not expect.
package dbus

import (
	"context"
	"fmt"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	handshakeTimeout = 3 * time.Second
	// Nothing announces a new bus, so Await tries at intervals that grow between these.
	shortestPause = 100 * time.Millisecond
	longestPause  = 5 * time.Second
)

// Connect opens a private connection, which delivers signals in order.
func Connect() (*dbus.Conn, error) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, fmt.Errorf("no session bus: %w", err)
	}
	giveUp := time.AfterFunc(handshakeTimeout, func() { _ = conn.Close() })
	defer giveUp.Stop()
	err = conn.Auth(nil)
	if err == nil {
		err = conn.Hello()
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the session bus does not answer: %w", err)
	}
	return conn, nil
}

// Await is for after a connection has failed or closed. It connects once a bus answers, and returns nil if ctx ends first.
func Await(ctx context.Context) *dbus.Conn {
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if conn, err := Connect(); err == nil {
			return conn
		}
	}
}

// FollowOwner subscribes conn to the signals that OwnerChange reads.
func FollowOwner(conn *dbus.Conn, name string) error {
	return conn.AddMatchSignal(
		dbus.WithMatchSender("org.freedesktop.DBus"),
		dbus.WithMatchMember("NameOwnerChanged"),
		dbus.WithMatchArg(0, name),
	)
}

// OwnerChange reads the signal for a name that changed hands. An empty owner is nobody.
func OwnerChange(signal *dbus.Signal) (from, to string, ok bool) {
	var name string
	ok = signal.Sender == "org.freedesktop.DBus" &&
		signal.Name == "org.freedesktop.DBus.NameOwnerChanged" &&
		dbus.Store(signal.Body, &name, &from, &to) == nil
	return from, to, ok
}
