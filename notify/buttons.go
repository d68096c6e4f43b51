package notify

import (
	"strings"

	"perch/core/agent"
)

// laterAction only closes the alert.
const laterAction = "later"

// button is a choice on an alert.
type button struct {
	label  string
	allows bool
	// action is its name to the system. An answer's names the wait too, since an alert can be reworded under the pointer.
	action string
}

// buttons begins with one that does nothing. GNOME gives the first the keyboard while the pointer is on a banner, and
// a space that was meant for a terminal presses it. Not even Open would do: the keys that follow would fall on the prompt.
func (a alert) buttons() []button {
	if a.kind != kindWait {
		return nil
	}
	buttons := []button{{label: "Later", action: laterAction}}
	if a.asks == (agent.Ask{}) {
		return buttons
	}
	buttons = append(buttons, button{label: "Deny", action: "deny-" + a.token()})
	if a.asks.Prompt().Offers(agent.Allows, a.command()) {
		buttons = append(buttons, button{label: "Allow once", allows: true, action: "allow-" + a.token()})
	}
	return buttons
}

// command returns the one that the alert ends with, if it shows it whole.
func (a alert) command() string {
	command, _ := a.asks.Prompt().Brief()
	if !strings.HasSuffix(a.body, command) {
		return ""
	}
	return command
}

func (a alert) token() string { return string(agent.NewID(a.asks.WaitID, a.asks.Call.ID)) }

// press carries out a click on one of the alert's buttons, and reports whether the action is one.
func (a alert) press(action string, decide func(agent.Ask, bool)) bool {
	if action == laterAction {
		return true
	}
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
