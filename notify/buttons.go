package notify

import (
	"strings"

	"perch/core/agent"
)

// button is an answer on an alert.
type button struct {
	label  string
	allows bool
	// action is its name to the system. It names the wait too, since an alert can be reworded under the pointer.
	action string
}

// buttons offers to allow only a command that the alert shows whole.
func (a alert) buttons() []button {
	if a.asks == (agent.Ask{}) {
		return nil
	}
	deny := button{label: "Deny", action: "deny-" + a.token()}
	if command, brief := a.asks.Call.Brief(); !brief || !strings.HasSuffix(a.body, command) {
		return []button{deny}
	}
	return []button{{label: "Allow once", allows: true, action: "allow-" + a.token()}, deny}
}

func (a alert) token() string { return string(agent.NewID(a.asks.WaitID, a.asks.Call.ID)) }

// press carries out a click on one of the alert's buttons, and reports whether the action is one.
func (a alert) press(action string, decide func(agent.Ask, bool)) bool {
	for _, b := range a.buttons() {
		if b.action == action {
			go decide(a.asks, b.allows)
			return true
		}
	}
	// The alert was reworded under the pointer. An ask that names no wait is refused, and the person is told so.
	if a.asks.Agent != "" && (strings.HasPrefix(action, "allow-") || strings.HasPrefix(action, "deny-")) {
		go decide(agent.Ask{Agent: a.asks.Agent}, false)
	}
	return false
}
