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
	"perch/core/bus"
)

const (
	service     = "org.freedesktop.Notifications"
	servicePath = "/org/freedesktop/Notifications"
	// A note that found no service is not worth showing to one that starts later than this.
	noteShelfLife = time.Minute
)

var errNoService = errors.New("no notification service is running; start your desktop's, or one such as dunst or mako")

// freedesktop sends to the session bus's notification service, and shows again what a restart of it lost.
//
// Calls have no deadline. A service that hangs shows the alert when it wakes, and only
// its answer holds the id to withdraw that by; one that dies is answered for by the bus.
type freedesktop struct {
	conn   *dbus.Conn
	open   func(agent.ID)
	decide func(agent.Ask, bool)

	mu sync.Mutex
	// owner is the service's unique name, since ids mean nothing to its successor.
	owner   string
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

// nowhere is the sender for a session with no bus, which the tray reports.
type nowhere struct{}

func (nowhere) show(context.Context, post) error    { return nil }
func (nowhere) withdraw(context.Context, key) error { return nil }

func newSender(ctx context.Context, options Options) sender {
	conn, err := bus.Connect()
	if err != nil {
		return nowhere{}
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	signals := make(chan *dbus.Signal, 1)
	conn.Signal(signals)
	if bus.FollowOwner(conn, service) != nil ||
		conn.AddMatchSignal(dbus.WithMatchSender(service), dbus.WithMatchInterface(service)) != nil {
		return nowhere{}
	}
	f := &freedesktop{conn: conn, open: options.Open, decide: options.Decide, live: map[key]*bubble{}}
	go func() {
		for signal := range signals {
			f.hear(ctx, signal)
		}
	}()
	return f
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
	if f.owner == "" {
		if err := f.meetLocked(ctx); err != nil {
			return err
		}
	}
	if err := f.call(ctx, f.owner, "Notify", notifyArguments(b.post, b.id, f.markup, f.buttons)...).Store(&b.id); err != nil {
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
		f.owner = ""
		for _, b := range f.live {
			b.id = 0
		}
	}
	if to == "" {
		return
	}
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
