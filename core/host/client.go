package host

import (
	"cmp"
	"encoding/base64"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	hostclient "perch/core/host/client"
	"perch/core/host/layout"
	"perch/core/host/options"
	"perch/core/host/wire"
	"perch/core/sys/text"
)

// longNotice is how long a message stays that has to be read.
const longNotice = 5 * time.Second

// client is one connection. Once attached, it shows a session, or with solo one pane and nothing else.
type client struct {
	host *host
	conn net.Conn
	name string
	pid  int
	env  environment
	// size is zero when it has no terminal.
	size layout.Pair

	session, last *session
	solo          *pane
	readOnly      bool
	activity      time.Time
	// blurred is set while its window lacks the focus. Until that has happened once, it may just not report it.
	blurred, reportsFocus bool

	keyboard
	pointer
	screen
	overlay overlay
	notice  string
	// noticeTimer takes the notice away, and statusTimer keeps the clock right.
	noticeTimer, statusTimer *time.Timer
	// status is nil when it has to be made again.
	status *statusLine

	outbox       []message
	finished     bool
	woken, typed chan struct{}
	// echoes is how many frames may still go out with no rest, since a key was typed.
	echoes int
}

func (h *host) newClient(conn net.Conn, r wire.Request) *client {
	c := &client{
		host: h, conn: conn, pid: r.PID, name: cmp.Or(r.TTY, "client-"+strconv.Itoa(r.PID)), env: environment{},
		woken: make(chan struct{}, 1), typed: make(chan struct{}, 1),
	}
	c.env.set(r.Env)
	if r.Size != (wire.Size{}) {
		c.size = bounded(r.Size)
	}
	return c
}

func bounded(s wire.Size) layout.Pair {
	return layout.Pair{min(max(s.Columns, 1), layout.MaxSide), min(max(s.Rows, 1), layout.MaxSide)}
}

func (c *client) attached() bool { return c.session != nil || c.solo != nil }

// pane is the one that has an attached client's keyboard.
func (c *client) pane() *pane {
	if c.solo != nil {
		return c.solo
	}
	return c.session.current().active()
}

func (c *client) options() *options.Set { return c.pane().window.session.options }

// inside returns the pane that the client was run in, or nil. One with a terminal of its own has only inherited the variables.
func (c *client) inside() *pane {
	ours := strings.HasPrefix(c.env[hostclient.HostVariable].value, c.host.Address.Socket+","+strconv.Itoa(os.Getpid())+",")
	return first(c.host.panes(), func(p *pane) bool {
		return p.tty == c.name || ours && c.size == layout.Pair{} && p.name() == c.env[hostclient.PaneVariable].value
	})
}

func (c *client) hasStatus() bool {
	return c.session != nil && c.area().Size != c.size
}

// area is the part of the terminal that shows the window.
func (c *client) area() layout.Rect {
	if c.solo != nil {
		return layout.Rect{Size: c.size}
	}
	return c.areaUnder(c.session.options)
}

func (c *client) areaUnder(set *options.Set) layout.Rect {
	area := layout.Rect{Size: c.size}
	if set.On("status") && c.size[layout.Down] > 1 {
		area.Size[layout.Down]--
		if set.Text("status-position") == "top" {
			area.At[layout.Down] = 1
		}
	}
	return area
}

// statusRow also takes the prompt and notices, with a status line or without.
func (c *client) statusRow() int {
	if c.area().At[layout.Down] > 0 {
		return 0
	}
	return c.size[layout.Down] - 1
}

func (h *host) viewers(s *session) []*client {
	return filter(h.clients, func(c *client) bool { return c.session == s })
}

// latest returns the client that was used last, or nil.
func latest(clients []*client) *client {
	if len(clients) == 0 {
		return nil
	}
	return slices.MaxFunc(clients, func(a, b *client) int { return a.activity.Compare(b.activity) })
}

func (c *client) moveTo(s *session) {
	if c.session != s {
		c.last = c.session
		c.session = s
	}
	s.activity = time.Now()
	s.current().bell = false
	c.host.addClient(c)
}

func (h *host) addClient(c *client) {
	c.activity = time.Now()
	if slices.Contains(h.clients, c) {
		return
	}
	h.clients = append(h.clients, c)
	c.post(wire.KindAttached, nil)
	if c.solo == nil {
		c.refreshClock()
		if len(h.faults) > 0 {
			c.showNoticeFor(h.faultNotice(), longNotice)
		}
	}
}

// refreshClock keeps the clock of the status line right.
func (c *client) refreshClock() {
	if !c.attached() {
		return
	}
	c.status = nil
	c.wake()
	every := time.Duration(cmp.Or(c.options().Int("status-interval"), 60)) * time.Second
	c.statusTimer = c.host.after(time.Until(time.Now().Truncate(every).Add(every)), c.refreshClock)
}

func (h *host) detach(c *client, why string) {
	if c.statusTimer != nil {
		c.statusTimer.Stop()
	}
	h.clients = without(h.clients, c)
	c.session = nil
	c.solo = nil
	c.overlay = nil
	c.finish(wire.Exit{Note: why})
}

func (c *client) detachedNote() string {
	return "detached (from session " + c.pane().window.session.name + ")"
}

// showNotice shows a message in place of the status line, and keeps it for show-messages.
func (c *client) showNotice(message string) {
	c.showNoticeFor(message, time.Duration(c.options().Int("display-time"))*time.Millisecond)
}

// showNoticeFor with no delay leaves the message until a key is pressed.
func (c *client) showNoticeFor(message string, delay time.Duration) {
	c.host.addMessage(message)
	if c.noticeTimer != nil {
		c.noticeTimer.Stop()
	}
	c.notice = text.Line(message)
	if delay > 0 {
		c.noticeTimer = c.host.after(delay, func() {
			c.notice = ""
			c.wake()
		})
	}
	c.wake()
}

func (c *client) toClipboard(data string) {
	if c.host.options.Text("set-clipboard") == "off" {
		return
	}
	if len(data) >= wire.MaxMessage || !c.sendEscapes("\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(data))+"\a") {
		slog.Warn("copied text did not reach the clipboard: it is too long, or the client is behind", "client", c.pid, "bytes", len(data))
	}
}

// sendEscapes sends the terminal something that is no part of a frame. A client that is behind goes without.
func (c *client) sendEscapes(escapes string) (sent bool) {
	if len(c.outbox) >= 8 || len(escapes) >= wire.MaxMessage {
		return false
	}
	c.post(wire.KindFrame, []byte(escapes))
	return true
}
