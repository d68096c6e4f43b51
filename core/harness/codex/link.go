package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	clientName   = "perch"
	dialLimit    = 5 * time.Second
	messageLimit = 16 << 20
)

// status is a thread's state as the server has it. Any other value is the server's own words.
type status string

const (
	statusIdle     status = "idle"
	statusError    status = "systemError"
	statusUnloaded status = "notLoaded"
	statusActive   status = "active"
	statusApproval status = "waitingOnApproval"
	statusInput    status = "waitingOnUserInput"
)

func (s status) waiting() bool { return s == statusApproval || s == statusInput }

// need is for one that is waiting.
func (s status) need() agent.Need {
	if s == statusInput {
		return agent.NeedQuestion
	}
	return agent.NeedApproval
}

// served is a thread that the server runs.
type served struct {
	status    status
	cwd, path string
	// parent is set for a subagent.
	parent string
	// port is that of the terminal that loaded it, or zero.
	port int
}

// linkState is what the server has told.
type linkState struct {
	threads map[string]served
	// owedAt is set while answers are due.
	owedAt time.Time
	// err is why the link broke.
	err error
}

// link is a connection to the shared server: JSON-RPC in WebSocket frames on a Unix socket.
// It only asks. It subscribes to no thread, since that would keep the thread loaded, and answers no request.
type link struct {
	close     context.CancelFunc
	published atomic.Pointer[linkState]

	// The link's own goroutine has these.
	lastID  int
	outbox  []request
	waiting map[int]func(message) error
	threads map[string]served
}

type request struct {
	ID     int     `json:"id,omitempty"`
	Method string  `json:"method"`
	Params *params `json:"params,omitempty"`
}

type params struct {
	ClientInfo map[string]string `json:"clientInfo,omitempty"`
	ThreadID   string            `json:"threadId,omitempty"`
	ServerName string            `json:"serverName,omitempty"`
	Detail     string            `json:"detail,omitempty"`
}

type message struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params body   `json:"params"`
	Result body   `json:"result"`
	Error  *fault `json:"error"`
}

// body holds what perch uses of every answer and notification.
type body struct {
	ThreadID string     `json:"threadId"`
	Status   wireStatus `json:"status"`
	Thread   struct {
		ID        string     `json:"id"`
		Status    wireStatus `json:"status"`
		Cwd       string     `json:"cwd"`
		Path      string     `json:"path"`
		Parent    string     `json:"parentThreadId"`
		Ephemeral bool       `json:"ephemeral"`
	} `json:"thread"`
	Data json.RawMessage `json:"data"`
}

type wireStatus struct {
	Type  status   `json:"type"`
	Flags []status `json:"activeFlags"`
}

func (w wireStatus) status() status {
	switch {
	case w.Type == "":
		return "no status"
	case w.Type != statusActive || len(w.Flags) == 0:
		return w.Type
	case slices.Contains(w.Flags, statusApproval):
		return statusApproval
	case slices.Contains(w.Flags, statusInput):
		return statusInput
	}
	return w.Flags[0]
}

func (m message) refusal() error {
	if m.Error == nil {
		return nil
	}
	return fmt.Errorf("it says %.200q", m.Error.Message)
}

// openLink returns at once, and wakes the observer whenever its state has changed. Version is perch's own, which the server is told.
func openLink(c *harness.Connections, homeDir, version string) *link {
	ctx, cancel := context.WithCancel(c)
	l := &link{close: cancel, waiting: map[int]func(message) error{}, threads: map[string]served{}}
	l.greet(version)
	l.publish()
	go func() {
		err := l.follow(ctx, homeDir, c.Wake)
		last := l.state()
		last.err = err
		l.published.Store(&last)
		c.Wake()
	}()
	return l
}

func (l *link) state() linkState { return *cmp.Or(l.published.Load(), &linkState{}) }

func (l *link) follow(ctx context.Context, homeDir string, wake func()) error {
	// The link's own path may be too long for a socket.
	socket := files.Resolve(filepath.Join(homeDir, "app-server-control", "app-server-control.sock"))
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport, Timeout: dialLimit}}
	conn, _, err := websocket.Dial(ctx, "ws://localhost/", options) //nolint:bodyclose // the library has the body
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(messageLimit)
	for {
		for _, r := range l.outbox {
			raw, _ := json.Marshal(r) // it cannot fail
			if err := conn.Write(ctx, websocket.MessageText, raw); err != nil {
				return err
			}
		}
		l.outbox = nil
		_, raw, err := conn.Read(ctx)
		if err != nil {
			return err
		}
		if err := l.receive(raw); err != nil {
			return err
		}
		if l.publish() {
			wake()
		}
	}
}

func (l *link) publish() (changed bool) {
	before := l.state()
	now := linkState{threads: maps.Clone(l.threads)}
	if len(l.waiting) > 0 {
		now.owedAt = cmp.Or(before.owedAt, time.Now())
	}
	l.published.Store(&now)
	return !maps.Equal(before.threads, now.threads) || now.owedAt.IsZero() && !before.owedAt.IsZero()
}

func (l *link) ask(method string, with params, then func(message) error) {
	l.lastID++
	l.waiting[l.lastID] = then
	l.outbox = append(l.outbox, request{ID: l.lastID, Method: method, Params: &with})
}

func (l *link) receive(raw []byte) error {
	var m message
	if err := harness.Decode(raw, &m); err != nil {
		return fmt.Errorf("it speaks in a form that perch does not know: %w", err)
	}
	if then := l.waiting[m.ID]; then != nil && m.Method == "" {
		delete(l.waiting, m.ID)
		return then(m)
	}
	id := m.Params.ThreadID
	t, known := l.threads[id]
	t.status = m.Params.Status.status()
	switch changed := m.Method == "thread/status/changed"; {
	case m.Method == "thread/started":
		l.take(m.Params)
	case m.Method == "thread/closed", changed && t.status == statusUnloaded:
		delete(l.threads, id)
	case changed && known:
		l.threads[id] = t
	case changed:
		l.read(id)
	}
	return nil
}

func (l *link) greet(version string) {
	l.ask("initialize", params{ClientInfo: map[string]string{"name": clientName, "version": version}}, func(m message) error {
		l.outbox = append(l.outbox, request{Method: "initialized"})
		l.ask("thread/loaded/list", params{}, l.listed)
		return m.refusal()
	})
}

func (l *link) listed(m message) error {
	var ids []string
	if m.Error == nil && json.Unmarshal(m.Result.Data, &ids) != nil {
		return errors.New("it lists its threads in a form that perch does not know")
	}
	for _, id := range ids {
		l.read(id)
	}
	return m.refusal()
}

// read passes over a refusal: the thread has closed meanwhile.
func (l *link) read(id string) {
	l.ask("thread/read", params{ThreadID: id}, func(m message) error {
		l.take(m.Result)
		return nil
	})
}

func (l *link) take(b body) {
	t := b.Thread
	// Naming a conversation runs as an ephemeral thread of its own.
	if !isThreadID(t.ID) || t.Ephemeral || t.Status.status() == statusUnloaded {
		return
	}
	port := l.threads[t.ID].port
	l.threads[t.ID] = served{status: t.Status.status(), cwd: t.Cwd, path: t.Path, parent: t.Parent, port: port}
	if port == 0 && t.Parent == "" {
		l.askPort(t.ID)
	}
}

// askPort finds a thread's terminal, which serves it tools. Naming that one server leaves the person's own alone.
func (l *link) askPort(id string) {
	const terminal = "codex_tui"
	l.ask("mcpServerStatus/list", params{ThreadID: id, ServerName: terminal, Detail: "toolsAndAuthOnly"}, func(m message) error {
		var servers []struct {
			Name   string `json:"name"`
			Origin string `json:"httpOrigin"`
		}
		_ = harness.Decode(m.Result.Data, &servers) // with no port, the time and the title pair it
		for _, server := range servers {
			origin, err := url.Parse(server.Origin)
			if t, known := l.threads[id]; known && err == nil && server.Name == terminal {
				t.port, _ = strconv.Atoi(origin.Port())
				l.threads[id] = t
			}
		}
		return nil
	})
}
