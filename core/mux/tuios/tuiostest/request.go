package tuiostest

import (
	"encoding/json"
	"slices"
	"strings"
)

// request has the session and the window that its parameters name already looked up.
type request struct {
	Verb   string
	Params struct {
		Session, Window, Name, Client, Text, State, Harness string
		AgentSessionID                                      string          `json:"agent_session_id"`
		AllSessions                                         bool            `json:"all_sessions"`
		Command                                             json.RawMessage // a list for new-window, a word for run-command
		Args, Grants                                        []string
		Styled                                              bool
		Focus, Minimized                                    *bool
		PID, SID                                            int
		PIDs                                                []int
	}
	// caller is the pid at the far end of the socket.
	caller  int
	session *session
	window  *window
}

type verb struct {
	// params lists those that it takes. One marked "!" has a default in the real daemon that
	// depends on what the person did last, so here it is required.
	params string
	do     func(*daemon, request) (Params, *Error)
}

func (d *daemon) answer(line []byte, caller int) (r request, result Params, refusal *Error) {
	var sent struct{ Params map[string]json.RawMessage }
	if json.Unmarshal(line, &r) != nil || json.Unmarshal(line, &sent) != nil {
		return r, nil, &Error{Code: "invalid_request", Message: "not a request"}
	}
	r.caller = caller
	v, known := verbs(d.generation)[r.Verb]
	if !known {
		return r, nil, &Error{Code: "unknown_verb", Message: "unknown verb " + r.Verb}
	}
	taken := strings.Fields(v.params)
	for name := range sent.Params {
		if !slices.Contains(taken, name) && !slices.Contains(taken, name+"!") {
			return r, nil, &Error{Code: "invalid_params", Message: "verb " + r.Verb + " has no parameter " + name}
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.Params.Session != "" || slices.Contains(taken, "session!") {
		r.session, refusal = d.findSession(r.Params.Session)
		if refusal != nil {
			return r, nil, refusal
		}
	}
	if r.Params.Window != "" || slices.Contains(taken, "window!") {
		i := slices.IndexFunc(r.session.windows, func(w *window) bool { return w.id == r.Params.Window })
		if i < 0 {
			return r, nil, &Error{Code: "window_not_found", Message: "no window found matching " + r.Params.Window}
		}
		r.window = r.session.windows[i]
	}
	result, refusal = v.do(d, r)
	return r, result, refusal
}

func (d *daemon) findSession(name string) (*session, *Error) {
	if i := slices.IndexFunc(d.sessions, func(s *session) bool { return s.name == name }); i >= 0 {
		return d.sessions[i], nil
	}
	return nil, &Error{Code: "session_not_found", Message: "session " + name + " not found"}
}
