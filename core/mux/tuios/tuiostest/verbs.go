package tuiostest

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

func verbs(g Generation) map[string]verb {
	all := map[string]verb{
		verbNew:           {"name", newSession},
		verbShow:          {"session! window pid", func(*daemon, request) (Params, *Error) { return Params{}, nil }},
		"hello":           {"client version protocol", hello},
		"list-verbs":      {"", listVerbs},
		"list-sessions":   {"", listSessions},
		"list-windows":    {"session!", listWindows},
		"session-info":    {"session!", sessionInfo},
		"new-window":      {"session! name focus command", newWindow},
		"close-window":    {"session! window!", closeWindow},
		"focus-window":    {"session! window!", focusWindow},
		"run-command":     {"session! command args", runCommand},
		"set-window":      {"session! window! minimized", setWindow},
		"capture-pane":    {"session! window! styled", capturePane},
		"send-text":       {"session! window! text", sendText},
		"set-agent-state": {"session! window! state harness", setAgentState},
	}
	if g != Older {
		maps.Copy(all, laterVerbs())
	}
	return all
}

func newSession(d *daemon, r request) (Params, *Error) {
	s := &session{name: r.Params.Name}
	d.sessions = append(d.sessions, s)
	_, refusal := d.openWindow(s, "", nil, true)
	return Params{}, refusal
}

func hello(*daemon, request) (Params, *Error) {
	return Params{"type": "hello", "daemon_version": "dev", "protocol": 1, "pid": os.Getpid()}, nil
}

func listVerbs(d *daemon, _ request) (Params, *Error) {
	var list []Params
	for name := range verbs(d.generation) {
		if !strings.HasPrefix(name, "x-") {
			list = append(list, Params{"verb": name})
		}
	}
	return Params{"type": "verb_list", "verbs": list}, nil
}

func listSessions(d *daemon, _ request) (Params, *Error) {
	list := []Params{}
	for _, s := range d.sessions {
		windows := []Params{}
		for _, w := range s.windows {
			windows = append(windows, Params{"id": w.id, "title": cmp.Or(w.name, w.screen.Title()), "workspace": 1})
		}
		list = append(list, Params{"name": s.name, "attached": len(d.clientsOf(s)) > 0, "windows": windows})
	}
	return Params{"type": "session_list", "sessions": list}, nil
}

func listWindows(_ *daemon, r request) (Params, *Error) {
	list := []Params{}
	focused := ""
	for _, w := range r.session.windows {
		list = append(list, r.session.row(w))
		if w == r.session.focused {
			focused = w.id
		}
	}
	return Params{"type": "window_list", "focused_window_id": focused, "windows": list}, nil
}

func sessionInfo(d *daemon, r request) (Params, *Error) {
	clients := d.clientsOf(r.session)
	info := Params{"type": "session_info", "session_name": r.session.name, "tui_attached": len(clients) > 0}
	if d.generation != Older {
		info["host_focus"] = "unknown"
		for _, c := range clients {
			if info["host_focus"] != "focused" {
				info["host_focus"] = c.hostFocus
			}
		}
	}
	return info, nil
}

func newWindow(d *daemon, r request) (Params, *Error) {
	var argv []string
	_ = json.Unmarshal(r.Params.Command, &argv) // with none it is a shell
	w, refusal := d.openWindow(r.session, r.Params.Name, argv, r.Params.Focus == nil || *r.Params.Focus)
	if refusal != nil {
		return nil, refusal
	}
	return Params{"type": "window_created", "window_id": w.id}, nil
}

func closeWindow(_ *daemon, r request) (Params, *Error) {
	r.session.close(r.window)
	return Params{"type": "ok"}, nil
}

// focusWindow succeeds with no client, and leaves a minimized window hidden. The older one leaves a covered window covered.
func focusWindow(d *daemon, r request) (Params, *Error) {
	r.session.focused = r.window
	if d.generation != Older {
		r.session.raise(r.window)
	}
	return Params{"focused_window_id": r.window.id, "window": r.session.row(r.window)}, nil
}

// runCommand knows FocusWindow, which a client carries out, and which does nothing for the window that has the focus.
func runCommand(d *daemon, r request) (Params, *Error) {
	i := slices.IndexFunc(r.session.windows, func(w *window) bool { return slices.Equal(r.Params.Args, []string{w.id}) })
	if string(r.Params.Command) != `"FocusWindow"` || i < 0 || len(d.clientsOf(r.session)) == 0 {
		return nil, &Error{Code: "command_failed", Message: "the stand-in only focuses a window, with a client attached"}
	}
	if w := r.session.windows[i]; w != r.session.focused {
		r.session.focused = w
		r.session.raise(w)
	}
	return Params{"routed": true}, nil
}

func setWindow(_ *daemon, r request) (Params, *Error) {
	if r.Params.Minimized != nil {
		r.window.minimized = *r.Params.Minimized
	}
	return r.session.row(r.window), nil
}

func capturePane(_ *daemon, r request) (Params, *Error) {
	content := r.window.screen.Text()
	if r.Params.Styled {
		content = r.window.screen.Styled()
	}
	return Params{"type": "pane_content", "content": content, "source": "visible", "styled": r.Params.Styled}, nil
}

func sendText(d *daemon, r request) (Params, *Error) {
	if refusal := d.refuseTyping(r); refusal != nil {
		return nil, refusal
	}
	if _, err := r.window.pty.WriteString(r.Params.Text); err != nil {
		return nil, &Error{Code: "pty_not_found", Message: err.Error()}
	}
	return Params{"type": "ok"}, nil
}

func setAgentState(_ *daemon, r request) (Params, *Error) {
	r.window.record = Params{
		"session": r.session.name, "window_id": r.window.id, "state": r.Params.State, "harness_id": r.Params.Harness,
		"agent_session_id": r.Params.AgentSessionID, "agent_state_at": time.Now().UnixNano(),
	}
	return Params{"type": "agent_state_set"}, nil
}
