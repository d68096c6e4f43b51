package rig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

// Notification is one that the notification server accepted.
type Notification struct {
	ID uint32
	// Replaces is the id that the sender asked to replace, or zero.
	Replaces uint32
	App      string
	Icon     string
	Summary  string
	// Body is as sent, with its markup escapes.
	Body string
	// Actions alternates keys and labels.
	Actions []string
	Hints   map[string]dbus.Variant
	Timeout int32
	// At is when it crossed the bus.
	At time.Time
}

func (n Notification) String() string {
	return fmt.Sprintf("#%d (replaces %d) %q %q %q", n.ID, n.Replaces, n.Summary, n.Body, n.Actions)
}

// bannerLog follows the notification traffic on the bus.
type bannerLog struct {
	mu        sync.Mutex
	pending   map[callID]Notification
	sent      []Notification
	withdrawn []uint32
	showing   []Notification
	pressed   []string
}

type callID struct {
	sender any
	serial any
}

func (w *World) monitorBanners() *bannerLog {
	w.T.Helper()
	conn, err := dbus.ConnectSessionBus()
	w.Check(err)
	rules := []string{"interface=" + notificationsName, "type=method_return,sender=" + notificationsName}
	w.Check(conn.BusObject().Call("org.freedesktop.DBus.Monitoring.BecomeMonitor", 0, rules, uint32(0)).Err)
	messages := make(chan *dbus.Message, 4096)
	conn.Eavesdrop(messages)
	log := &bannerLog{pending: map[callID]Notification{}}
	go func() {
		for message := range messages {
			log.record(message)
		}
	}()
	w.OnFailure("notifications", func() string {
		log.mu.Lock()
		defer log.mu.Unlock()
		return fmt.Sprintf("sent: %v\nwithdrawn: %v\nshowing: %v", log.sent, log.withdrawn, log.showing)
	})
	return log
}

func (l *bannerLog) record(m *dbus.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	header := func(field dbus.HeaderField) any { return m.Headers[field].Value() }
	var id uint32
	if len(m.Body) > 0 {
		id, _ = m.Body[0].(uint32)
	}
	hasID := func(n Notification) bool { return n.ID == id }
	switch header(dbus.FieldMember) {
	case "Notify":
		n := Notification{At: time.Now()}
		if dbus.Store(m.Body, &n.App, &n.Replaces, &n.Icon, &n.Summary, &n.Body, &n.Actions, &n.Hints, &n.Timeout) == nil {
			l.pending[callID{header(dbus.FieldSender), m.Serial()}] = n
		}
	case "CloseNotification":
		l.withdrawn = append(l.withdrawn, id)
	case "ActionInvoked":
		var action string
		if dbus.Store(m.Body, &id, &action) == nil {
			l.pressed = append(l.pressed, action)
		}
	case "NotificationClosed":
		l.showing = slices.DeleteFunc(l.showing, hasID)
	case nil:
		if n, ok := l.pending[callID{header(dbus.FieldDestination), header(dbus.FieldReplySerial)}]; ok {
			n.ID = id
			l.sent = append(l.sent, n)
			l.showing = append(slices.DeleteFunc(l.showing, hasID), n)
		}
	}
}

func (l *bannerLog) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.showing = nil
}

func copyOf[T any](l *bannerLog, list *[]T) []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(*list)
}

// Showing is the notifications now on screen.
func (d *Desktop) Showing() []Notification { return copyOf(d.banners, &d.banners.showing) }

// Sent is every Notify call so far, replacements included.
func (d *Desktop) Sent() []Notification { return copyOf(d.banners, &d.banners.sent) }

// Withdrawn is the id in every CloseNotification call so far.
func (d *Desktop) Withdrawn() []uint32 { return copyOf(d.banners, &d.banners.withdrawn) }

// Pressed is the action of every click so far.
func (d *Desktop) Pressed() []string { return copyOf(d.banners, &d.banners.pressed) }

// AwaitNotification waits until one is showing whose summary and body contain all the texts.
func (d *Desktop) AwaitNotification(texts ...string) Notification {
	d.w.T.Helper()
	var found []Notification
	d.w.Eventually(fmt.Sprintf("a notification with %q", texts), func() bool {
		found = slices.DeleteFunc(d.Showing(), func(n Notification) bool { return !containsAll(n.Summary+"\n"+n.Body, texts) })
		return len(found) > 0
	})
	return found[0]
}

// AwaitNoNotification waits until none is showing.
func (d *Desktop) AwaitNoNotification() {
	d.w.T.Helper()
	d.w.Eventually("the notifications to go", func() bool { return len(d.Showing()) == 0 })
}

// ClickNotification clicks the topmost notification with the mouse.
func (d *Desktop) ClickNotification() {
	d.w.T.Helper()
	var id string
	d.w.Eventually("a notification to be drawn", func() bool {
		id = strings.TrimSpace(output("xdotool", "search", "--onlyvisible", "--limit", "1", "--class", "dunst"))
		_, err := strconv.Atoi(id)
		return err == nil
	})
	d.w.Must("xdotool", "mousemove", "--window", id, "100", "12", "sleep", "0.2", "click", "1")
}
