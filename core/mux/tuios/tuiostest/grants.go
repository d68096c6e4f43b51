package tuiostest

import (
	"slices"

	"perch/core/sys/proc"
)

// RespondCure is what the stand-in advises a pane that lacks the respond grant.
const RespondCure = "The person can give it with tuios set-pane-grants."

// paneOf returns the pane that a caller is in, by its variables, its terminal or its ancestors, or nil.
func (d *daemon) paneOf(pid int) *window {
	table := proc.System{}
	caller, _ := table.Get(pid)
	env, _ := table.Env(pid, "TUIOS_PANE_ID")
	line := append(proc.Ancestors(table, caller), caller)
	for _, s := range d.sessions {
		for _, w := range s.windows {
			if w.id == env["TUIOS_PANE_ID"] || slices.ContainsFunc(line, func(p proc.Process) bool { return p.Session == w.process.Pid }) {
				return w
			}
		}
	}
	return nil
}

// refuseTyping keeps one pane from answering another's prompt.
func (d *daemon) refuseTyping(r request) *Error {
	if d.generation == Older || r.window.record["state"] != "needs_input" {
		return nil
	}
	if from := d.paneOf(r.caller); from == nil || from == r.window || slices.Contains(from.grants, "respond") {
		return nil
	}
	return &Error{Code: "forbidden", Message: "that window waits on a prompt, which needs the respond grant", Hint: Params{"detail": RespondCure}}
}

func setPaneGrants(d *daemon, r request) (Params, *Error) {
	if d.paneOf(r.caller) != nil {
		return nil, &Error{Code: "forbidden", Message: "a pane cannot widen grants"}
	}
	r.window.grants = r.Params.Grants
	return Params{"type": "ok"}, nil
}

func paneGrants(d *daemon, r request) (Params, *Error) {
	if from := d.paneOf(r.caller); from != nil {
		return Params{"pane": true, "window": from.id, "grants": from.grants}, nil
	}
	return Params{"pane": false}, nil
}
