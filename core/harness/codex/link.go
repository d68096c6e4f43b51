package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/coder/websocket"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	clientName   = "perch"
	dialLimit    = 5 * time.Second
	messageLimit = 16 << 20
)

// link is a connection to the shared server: JSON-RPC in WebSocket frames on a Unix socket.
// It only asks. It subscribes to no thread, since that would keep the thread loaded, and answers no request.
type link struct {
	close context.CancelFunc

	// The link's own goroutine has these.
	conn    *websocket.Conn
	lastID  int
	outbox  []request
	waiting map[int]func(message) error
	threads map[string]served

	mu   sync.Mutex
	told map[string]served
	// owedAt is set while answers are due.
	owedAt time.Time
	err    error
}

type request struct {
	ID     int     `json:"id,omitempty"`
	Method string  `json:"method"`
	Params *params `json:"params,omitempty"`
}

type message struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params body   `json:"params"`
	Result body   `json:"result"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// openLink returns at once, and calls wake whenever its state has changed.
func openLink(ctx context.Context, homeDir, version string, wake func()) *link {
	ctx, cancel := context.WithCancel(ctx)
	l := &link{close: cancel, waiting: map[int]func(message) error{}, threads: map[string]served{}, owedAt: time.Now()}
	go func() {
		err := l.dial(ctx, homeDir)
		if err == nil {
			l.greet(version)
			err = l.follow(ctx, wake)
			_ = l.conn.CloseNow()
		}
		l.mu.Lock()
		l.err = err
		l.mu.Unlock()
		wake()
	}()
	return l
}

func (l *link) state() (threads map[string]served, owedAt time.Time, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.told, l.owedAt, l.err
}

func (l *link) dial(ctx context.Context, homeDir string) (err error) {
	// The link's own path may be too long for a socket.
	socket := files.Resolve(filepath.Join(homeDir, "app-server-control", "app-server-control.sock"))
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport, Timeout: dialLimit}}
	if l.conn, _, err = websocket.Dial(ctx, "ws://localhost/", options); err == nil { //nolint:bodyclose // the library has the body
		l.conn.SetReadLimit(messageLimit)
	}
	return err
}

func (l *link) ask(method string, with params, then func(message) error) {
	l.lastID++
	l.waiting[l.lastID] = then
	l.outbox = append(l.outbox, request{ID: l.lastID, Method: method, Params: &with})
}

func (l *link) follow(ctx context.Context, wake func()) error {
	for {
		for _, r := range l.outbox {
			raw, _ := json.Marshal(r) // it cannot fail
			if err := l.conn.Write(ctx, websocket.MessageText, raw); err != nil {
				return err
			}
		}
		l.outbox = nil
		_, raw, err := l.conn.Read(ctx)
		if err != nil {
			return err
		}
		var m message
		if err := harness.Decode(raw, &m); err != nil {
			return fmt.Errorf("it speaks in a form that perch does not know: %w", err)
		}
		if m.Method != "" {
			l.notified(m)
		} else if then := l.waiting[m.ID]; then != nil {
			delete(l.waiting, m.ID)
			if err := then(m); err != nil {
				return err
			}
		}
		if l.publish() {
			wake()
		}
	}
}

func (l *link) publish() (changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if owed := len(l.waiting) > 0; owed && l.owedAt.IsZero() {
		l.owedAt = time.Now()
	} else if !owed && !l.owedAt.IsZero() {
		l.owedAt, changed = time.Time{}, true
	}
	if !maps.Equal(l.told, l.threads) {
		l.told, changed = maps.Clone(l.threads), true
	}
	return changed
}
