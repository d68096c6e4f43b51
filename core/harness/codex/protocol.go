package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"perch/core/harness"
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

// served is a thread that the server runs.
type served struct {
	status    status
	cwd, path string
	// parent is set for a subagent.
	parent string
	// port is that of the terminal that loaded it, or zero.
	port int
}

type params struct {
	ClientInfo clientInfo `json:"clientInfo,omitzero"`
	ThreadID   string     `json:"threadId,omitempty"`
	ServerName string     `json:"serverName,omitempty"`
	Detail     string     `json:"detail,omitempty"`
}

type clientInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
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

func (l *link) greet(version string) {
	l.ask("initialize", params{ClientInfo: clientInfo{Name: clientName, Version: version}}, func(m message) error {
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

func (l *link) notified(m message) {
	id := m.Params.ThreadID
	switch t, known := l.threads[id]; m.Method {
	case "thread/started":
		l.take(m.Params)
	case "thread/closed":
		delete(l.threads, id)
	case "thread/status/changed":
		switch t.status = m.Params.Status.status(); {
		case t.status == statusUnloaded:
			delete(l.threads, id)
		case known:
			l.threads[id] = t
		default:
			l.read(id)
		}
	}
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
