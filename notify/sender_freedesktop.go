//go:build !darwin && !windows

package notify

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"perch/core/agent"
	bus "perch/core/sys/dbus"
)

const (
	service     = "org.freedesktop.Notifications"
	servicePath = "/org/freedesktop/Notifications"
	// A note that found no service is not worth showing to one that starts later than this.
	noteShelfLife = time.Minute
)

var errNoService = errors.New("no notification service is running; start your desktop's, or one such as dunst or mako")

// freedesktop sends to the session bus's notification service, and shows again what a restart of either lost.
//
// Calls have no deadline. A service that hangs shows the alert when it wakes, and only
// its answer holds the id to withdraw that by; one that dies is answered for by the bus.
type freedesktop struct {
	iconFile string
	open     func(agent.ID)
	decide   func(agent.Ask, bool)

	mu sync.Mutex
	// conn is nil while there is no bus.
	conn *dbus.Conn
	// owner is the service's unique name, since ids mean nothing to its successor.
	owner   string
	busID   string
	markup  bool
	buttons bool
	live    map[key]*bubble
}

// bubble is a notification that perch has not withdrawn.
type bubble struct {
	post
	posted time.Time
	// id is zero while no service has it.
	id uint32
	// closed is set once it is off the screen. The service may still hold it in a history.
	closed  bool
	clicked bool
}

func newSender(ctx context.Context, options Options) sender {
	f := &freedesktop{open: options.Open, decide: options.Decide, iconFile: options.IconFile, live: map[key]*bubble{}}
	// The first alert should find a bus that is there. The tray reports one that is not.
	var signals <-chan *dbus.Signal
	if conn, err := bus.Connect(); err == nil {
		signals = f.join(ctx, conn)
	}
	go func() {
		for {
			if signals != nil {
				f.listen(ctx, signals)
			}
			conn := bus.Await(ctx)
			if conn == nil {
				return
			}
			signals = f.join(ctx, conn)
		}
	}()
	return f
}

// join starts to use a connection, and shows what had none. It returns nil if that has closed already.
func (f *freedesktop) join(ctx context.Context, conn *dbus.Conn) <-chan *dbus.Signal {
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	context.AfterFunc(conn.Context(), func() { stop() })
	signals := make(chan *dbus.Signal, 1)
	conn.Signal(signals)
	if bus.FollowOwner(conn, service) != nil ||
		conn.AddMatchSignal(dbus.WithMatchSender(service), dbus.WithMatchInterface(service)) != nil {
		_ = conn.Close()
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conn = conn
	f.restoreLocked(ctx)
	return signals
}

// listen returns when the connection closes.
func (f *freedesktop) listen(ctx context.Context, signals <-chan *dbus.Signal) {
	for signal := range signals {
		f.hear(ctx, signal)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conn = nil
	f.forgetServiceLocked()
}

func (f *freedesktop) show(ctx context.Context, p post) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	b := f.live[p.key]
	if b != nil && b.closed {
		// A shared alert comes back for the next agent once a click has dealt with the first.
		if next := b.clicked && p.opens != b.opens; !p.news && !next {
			return nil
		}
		_ = f.closeLocked(ctx, b) // It may be in no history.
		b = nil
	}
	if b == nil {
		b = &bubble{}
		f.live[p.key] = b
	}
	b.post, b.posted = p, time.Now()
	return f.sendLocked(ctx, b)
}

func (f *freedesktop) withdraw(ctx context.Context, k key) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer delete(f.live, k)
	return f.closeLocked(ctx, f.live[k])
}

func (f *freedesktop) sendLocked(ctx context.Context, b *bubble) error {
	if f.conn == nil {
		return nil
	}
	if f.owner == "" {
		if err := f.meetLocked(ctx); err != nil {
			return err
		}
	}
	if err := f.call(ctx, f.owner, "Notify", notifyArguments(b.post, b.id, iconAt(f.iconFile), f.markup, f.buttons)...).Store(&b.id); err != nil {
		return err
	}
	b.sound = false
	return nil
}

func (f *freedesktop) closeLocked(ctx context.Context, b *bubble) error {
	if b == nil || b.id == 0 {
		return nil
	}
	return f.call(ctx, f.owner, "CloseNotification", b.id).Err
}

// meetLocked finds the service, which the first call starts on desktops that run it on demand.
func (f *freedesktop) meetLocked(ctx context.Context) error {
	var abilities []string
	if f.call(ctx, service, "GetCapabilities").Store(&abilities) != nil ||
		f.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Store(&f.owner) != nil {
		return errNoService
	}
	_ = f.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetId", 0).Store(&f.busID)
	f.markup, f.buttons = slices.Contains(abilities, "body-markup"), slices.Contains(abilities, "actions")
	return nil
}

func (f *freedesktop) call(ctx context.Context, destination, method string, arguments ...any) *dbus.Call {
	return f.conn.Object(destination, servicePath).CallWithContext(ctx, service+"."+method, 0, arguments...)
}

func (f *freedesktop) hear(ctx context.Context, signal *dbus.Signal) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if from, to, ok := bus.OwnerChange(signal); ok {
		f.handOverLocked(ctx, from, to)
		return
	}
	if signal.Sender != f.owner || len(signal.Body) != 2 {
		return
	}
	id, _ := signal.Body[0].(uint32)
	action, _ := signal.Body[1].(string)
	for _, b := range f.live {
		switch {
		case id == 0 || b.id != id:
		case signal.Name == service+".NotificationClosed":
			b.closed = true
		case signal.Name != service+".ActionInvoked":
		case action == defaultAction && b.opens != "":
			go f.open(b.opens)
			fallthrough
		case b.press(action, f.decide):
			b.closed, b.clicked = true, true
			// Some services leave a clicked notification on screen.
			_ = f.closeLocked(ctx, b)
		}
	}
}

func (f *freedesktop) handOverLocked(ctx context.Context, from, to string) {
	if from == f.owner && from != "" {
		f.forgetServiceLocked()
	}
	if to != "" {
		f.restoreLocked(ctx)
	}
}

func (f *freedesktop) forgetServiceLocked() {
	f.owner = ""
	for _, b := range f.live {
		b.id = 0
	}
}

// restoreLocked shows the notifications that no service has.
func (f *freedesktop) restoreLocked(ctx context.Context) {
	for k, b := range f.live {
		switch {
		case b.id != 0 || b.closed:
		case b.kind == kindNote && time.Since(b.posted) > noteShelfLife:
			delete(f.live, k)
		default:
			// One that fails stays live, for the next service.
			_ = f.sendLocked(ctx, b)
		}
	}
}
