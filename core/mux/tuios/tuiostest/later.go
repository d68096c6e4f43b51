package tuiostest

import "slices"

func laterVerbs() map[string]verb {
	return map[string]verb{
		"set-agent-state": {"session! window! state harness agent_session_id", setAgentState},
		"list-agents":     {"all_sessions", listAgents},
		"resolve-pane":    {"sid pids", resolvePane},
		"pane-grants":     {"", paneGrants},
		"set-pane-grants": {"session! window! grants", setPaneGrants},
		"list-clients":    {"", listClients},
		"switch-session":  {"name client", switchSession},
	}
}

func listAgents(d *daemon, r request) (Params, *Error) {
	if !r.Params.AllSessions {
		return nil, &Error{Code: "invalid_params", Message: "the stand-in lists all sessions only"}
	}
	list := []Params{}
	for _, s := range d.sessions {
		for _, w := range s.windows {
			if w.record != nil {
				list = append(list, w.record)
			}
		}
	}
	return Params{"type": "agent_list", "all_sessions": true, "total": len(list), "agents": list}, nil
}

// resolvePane compares the numbers with each pane's first process, and walks no ancestors.
func resolvePane(d *daemon, r request) (Params, *Error) {
	for _, pid := range append([]int{r.Params.SID}, r.Params.PIDs...) {
		for _, s := range d.sessions {
			for _, w := range s.windows {
				if w.process.Pid == pid {
					return Params{"type": "pane_resolved", "session": s.name, "window_id": w.id, "pid": pid}, nil
				}
			}
		}
	}
	return nil, &Error{Code: "window_not_found", Message: "no pane runs that process"}
}

// listClients lists the caller's own connection too, which has no session.
func listClients(d *daemon, _ request) (Params, *Error) {
	list := []Params{{"client_id": "caller", "pid": 1, "session": ""}}
	for _, c := range d.clientsOf(nil) {
		list = append(list, Params{"client_id": c.id(), "pid": c.pid, "session": c.session.name})
	}
	return Params{"type": "client_list", "clients": list}, nil
}

func switchSession(d *daemon, r request) (Params, *Error) {
	clients := d.clientsOf(nil)
	if r.Params.Client != "" {
		clients = slices.DeleteFunc(clients, func(c *client) bool { return c.id() != r.Params.Client })
	} else if len(clients) == 0 {
		return nil, &Error{Code: "needs_client", Message: "no client is attached"}
	}
	if len(clients) != 1 {
		return nil, &Error{Code: "invalid_params", Message: "name one attached client"}
	}
	target, refusal := d.findSession(r.Params.Name)
	if refusal != nil {
		return nil, refusal
	}
	clients[0].session = target
	return Params{"type": "session_switched", "session": target.name, "client_id": clients[0].id(), "created": false}, nil
}
