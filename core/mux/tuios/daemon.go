package tuios

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

// maxAnswer is far above the largest answer, the list of verbs.
const maxAnswer = 16 << 20

// params holds the parameters of most verbs. A daemon refuses one that the verb does not take, so none is sent empty.
type params struct {
	Session     string   `json:"session,omitempty"`
	Window      string   `json:"window,omitempty"`
	AllSessions bool     `json:"all_sessions,omitempty"`
	SID         int      `json:"sid,omitempty"`
	PIDs        []int    `json:"pids,omitempty"`
	Name        string   `json:"name,omitempty"`
	Client      string   `json:"client,omitempty"`
	Text        string   `json:"text,omitempty"`
	Styled      bool     `json:"styled,omitempty"`
	Minimized   *bool    `json:"minimized,omitempty"`
	Focus       *bool    `json:"focus,omitempty"`
	Command     []string `json:"command,omitempty"`
}

// refusal is a daemon's own report of failure.
type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    struct{ Detail string }
}

func (r *refusal) Error() string {
	reason := "tuios: " + text.Fit(cmp.Or(r.Message, r.Code), 300)
	if r.lacksGrant() && r.Hint.Detail != "" {
		return strings.TrimSuffix(reason, ".") + ". " + text.Fit(r.Hint.Detail, 600)
	}
	return reason
}

// lacksGrant reports whether the caller is in a pane that tuios (from 0.8.1) does not allow this. The rule keeps one agent
// from approving for another, so perch reports it and looks for no other way.
func (r *refusal) lacksGrant() bool { return r.Code == "forbidden" || r.Code == "agent_blocked" }

// Unwrap makes the want of a grant a refusal like the gate's: nothing was done.
func (r *refusal) Unwrap() error {
	if r.lacksGrant() {
		return &agent.Refusal{Reason: r.Error()}
	}
	return nil
}

// notFound reports whether the daemon said that there is no such pane.
func notFound(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (r.Code == "window_not_found" || r.Code == "session_not_found" || r.Code == "pty_not_found")
}

// call sends one verb over the socket. The command line would cost a hundred times as much, and can start a daemon.
func call[Result any](ctx context.Context, socket, verb string, with any) (Result, error) {
	result, err := exchange[Result](ctx, socket, verb, with)
	switch r, refused := errors.AsType[*refusal](err); {
	case notFound(err), refused && verb == "hello":
		// These are answers.
	case refused:
		// The daemon's message can quote what was sent.
		mux.LogRequest(kind, socket, verb, &refusal{Code: r.Code})
	default:
		mux.LogRequest(kind, socket, verb, err)
	}
	return result, err
}

func exchange[Result any](ctx context.Context, socket, verb string, with any) (Result, error) {
	var result Result
	ctx, cancel := context.WithTimeout(ctx, run.DefaultTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return result, fmt.Errorf("cannot reach the tuios daemon: %w", err)
	}
	// Closing ends a read or a write that is under way. The deferred cancel brings it about in any case.
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	request := struct {
		ID     int    `json:"id"`
		Verb   string `json:"verb"`
		Params any    `json:"params"`
	}{1, verb, with}
	err = json.NewEncoder(conn).Encode(request)
	if err == nil {
		result, err = readAnswer[Result](conn)
	}
	switch _, refused := errors.AsType[*refusal](err); {
	case err == nil, refused:
		return result, err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return result, fmt.Errorf("tuios: %w", run.ErrTimeout)
	}
	return result, fmt.Errorf("tuios gave no answer to %s: %w", verb, err)
}

func readAnswer[Result any](from io.Reader) (Result, error) {
	var answer struct {
		Result Result   `json:"result"`
		Error  *refusal `json:"error"`
	}
	err := json.NewDecoder(io.LimitReader(from, maxAnswer)).Decode(&answer)
	if err == nil && answer.Error != nil {
		err = answer.Error
	}
	return answer.Result, err
}

// daemon is one run of a daemon.
type daemon struct {
	socket  string
	pid     int
	version string
	verbs   map[string]bool
}

// describe learns what a daemon can do from its verbs, since a build from source has no version to go by.
func (m *Mux) describe(ctx context.Context, socket string) (daemon, error) {
	return m.descriptions.Do(ctx, socket, func(ctx context.Context) (daemon, error) {
		hello, err := call[struct {
			PID     int    `json:"pid"`
			Version string `json:"daemon_version"`
		}](ctx, socket, "hello", params{})
		// The protocol needs no greeting, so a daemon may refuse one.
		if _, refused := errors.AsType[*refusal](err); err != nil && !refused {
			return daemon{}, err
		}
		m.mu.Lock()
		d, met := m.daemons[socket]
		m.mu.Unlock()
		if met && d.pid != 0 && d.pid == hello.PID && d.version == hello.Version {
			return d, nil
		}
		list, err := call[struct{ Verbs []struct{ Verb string } }](ctx, socket, "list-verbs", params{})
		if err != nil {
			return daemon{}, err
		}
		d = daemon{socket: socket, pid: hello.PID, version: hello.Version, verbs: map[string]bool{}}
		for _, v := range list.Verbs {
			d.verbs[v.Verb] = true
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.daemons[socket] = d
		return d, nil
	})
}

type sessionRow struct {
	Name     string
	Attached bool
	Windows  []struct{ ID string }
}

func (d daemon) sessions(ctx context.Context) ([]sessionRow, error) {
	list, err := call[struct{ Sessions []sessionRow }](ctx, d.socket, "list-sessions", params{})
	return list.Sessions, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

const socketFile = "tuios.sock"

// findSocket returns the socket of the one daemon that could hold a process, or "" when there is none.
func findSocket(t proc.Table, inside proc.Process) string {
	env := mux.PaneEnv(t, inside, "TUIOS_SOCKET", "XDG_RUNTIME_DIR")
	// macOS hides the environment of its own shells, and not the daemon's.
	if server, held := mux.ServerOf(t, kind, inside); held && len(env) == 0 {
		env, _ = t.Env(server.PID, "XDG_RUNTIME_DIR")
	}
	return socketIn(env)
}

func socketIn(env map[string]string) string {
	uid := strconv.Itoa(os.Getuid())
	candidates := []string{env["TUIOS_SOCKET"]}
	for _, dir := range []string{env["XDG_RUNTIME_DIR"], os.Getenv("XDG_RUNTIME_DIR"), "/run/user/" + uid} {
		if dir != "" {
			candidates = append(candidates, filepath.Join(dir, "tuios", socketFile))
		}
	}
	for _, socket := range append(candidates, filepath.Join("/tmp", "tuios-"+uid, socketFile)) {
		if exists(socket) {
			return socket
		}
	}
	return ""
}

// recordedPID returns the pid that a daemon wrote beside its socket, or zero.
func recordedPID(socket string) int {
	content, _ := files.Read(socket+".pid", 1<<10)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	return pid
}

// selecting returns the variables that lead the tuios command to a socket, since it ignores TUIOS_SOCKET (0.7 to 0.13).
func selecting(socket string) (env, unset []string) {
	unset = []string{"TUIOS_ENV", "TUIOS_SESSION", "TUIOS_PANE_ID", paneVariable, "TUIOS_SOCKET", "TUIOS_SERVER"}
	folder := filepath.Dir(socket)
	if servers := filepath.Dir(folder); filepath.Base(servers) == "servers" {
		env = []string{"TUIOS_SERVER=" + filepath.Base(folder)}
		folder = filepath.Dir(servers)
	}
	if filepath.Base(folder) == "tuios" {
		return append(env, "XDG_RUNTIME_DIR="+filepath.Dir(folder)), unset
	}
	return env, append(unset, "XDG_RUNTIME_DIR")
}
