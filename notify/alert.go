// Package notify tells the person when an agent needs them, and takes it back when the need is met.
// The rules are pure; a sender for each system carries out what they decide.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"perch/core/agent"
	"perch/core/sys/text"
)

// tag names a notification. Showing the same tag again replaces it.
type tag string

// kind decides how insistent a notification is.
type kind int

const (
	kindWait kind = iota
	kindFailure
	kindFinish
	// kindNote is a one-off message from perch itself.
	kindNote
)

// state is that of the rows which an alert of this kind tells of. A note has none.
func (k kind) state() agent.State {
	return map[kind]agent.State{kindWait: agent.Waiting, kindFailure: agent.Failed, kindFinish: agent.Done}[k]
}

// alert is one notification. Its text is plain, and clean apart from the newlines of its body.
type alert struct {
	tag   tag
	kind  kind
	title string
	body  string
	// opens is the agent that a click goes to; a note has none.
	opens agent.ID
	// asks is the approval that its buttons answer, if it has any.
	asks agent.Ask
}

// lasting reports whether the alert should stay on screen until it is withdrawn.
func (a alert) lasting() bool { return a.kind == kindWait || a.kind == kindFailure }

// log names the alert in the log, with none of its text.
func (a alert) log() *slog.Logger { return slog.With("tag", a.tag, "agent", a.opens) }

// post is an alert and the manner of showing it.
type post struct {
	alert
	// news is unset when only the wording changed, which must not bring back what the person closed.
	news  bool
	sound bool
}

// sender is one system's notifications. One goroutine calls it.
type sender interface {
	show(ctx context.Context, p post) error
	// withdraw accepts a tag that is no longer showing.
	withdraw(ctx context.Context, t tag) error
}

// Widths are in terminal cells.
const (
	labelWidth  = 48
	folderWidth = 24
	detailWidth = 280
	// A shared alert names this many agents, and counts the rest.
	listedAgents = 5
)

// compose words the alert for some rows. A click goes to the first, which has waited longest.
func compose(t tag, kind kind, rows []agent.Agent) alert {
	first := rows[0]
	a := alert{tag: t, kind: kind, opens: first.ID}
	switch {
	case len(rows) == 1:
		// A command is easier to read on a line of its own; the colon is for desktops that join lines.
		a.title = who(first)
		a.body = join(headline(first), ":\n", fit(first.Detail, detailWidth))
		a.asks, _ = first.Ask()
	case kind == kindWait:
		a.title = fmt.Sprintf("%d agents need you", len(rows))
		a.body = list(rows, withDetail)
	case t == failuresTag:
		a.title = fmt.Sprintf("%d more agents failed", len(rows))
		a.body = list(rows, withDetail)
	case kind == kindFailure:
		a.title = fmt.Sprintf("%d agents failed", len(rows))
		a.body = strings.TrimSpace(fit(first.Detail, detailWidth) + "\n" + list(rows, who))
	default:
		a.title = fmt.Sprintf("%d agents finished", len(rows))
		a.body = list(rows, who)
	}
	return a
}

// fit is for text that may hold a secret, since a notification reaches the lock screen and stays in a history.
func fit(s string, width int) string { return text.Cut(text.Mask(text.Line(s)), width) }

func who(row agent.Agent) string {
	name := fit(row.Label(), labelWidth)
	if folder := text.Fit(row.Folder(), folderWidth); folder != "" && folder != name {
		name += " · " + folder
	}
	if row.Account != "" {
		name += " · " + text.Fit(row.Account, folderWidth)
	}
	if row.Remote() {
		name += " · " + text.Fit(row.Machine, folderWidth)
	}
	return name
}

func withDetail(row agent.Agent) string {
	return join(who(row), " — ", fit(row.Detail, labelWidth))
}

func headline(row agent.Agent) string {
	switch {
	case row.State == agent.Failed:
		return "Failed"
	case row.State != agent.Waiting:
		return "Finished"
	case row.Need == agent.NeedApproval:
		return "Needs approval"
	case row.Need == agent.NeedQuestion:
		return "Has a question"
	case row.Need == agent.NeedPlan:
		return "Has a plan to review"
	default:
		return "Needs you"
	}
}

func join(lead, separator, detail string) string {
	if detail == "" {
		return lead
	}
	return lead + separator + detail
}

func list(rows []agent.Agent, line func(agent.Agent) string) string {
	var lines []string
	for i, row := range rows {
		if i == listedAgents {
			lines = append(lines, fmt.Sprintf("and %d more", len(rows)-i))
			break
		}
		lines = append(lines, "• "+line(row))
	}
	return strings.Join(lines, "\n")
}

// laterAction only closes the alert.
const laterAction = "later"

// button is a choice on an alert.
type button struct {
	label  string
	allows bool
	// action is its name to the system. An answer's names the wait too, since an alert can be reworded under the pointer.
	action string
}

// buttons begins with one that does nothing. GNOME Shell 43 gives the first the keyboard while the pointer is on a banner, and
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

// command returns the one that the alert ends with, if it shows it whole: neither cut nor masked.
func (a alert) command() string {
	command, _ := a.asks.Prompt().Brief()
	if !strings.HasSuffix(a.body, command) {
		return ""
	}
	return command
}

func (a alert) token() string { return string(agent.NewID(a.asks.WaitID, a.asks.Call.ID)) }

// click carries out a click on the alert itself.
func (a alert) click(open func(agent.ID)) {
	a.log().Info("notification clicked")
	go open(a.opens)
}

// press carries out a click on one of the alert's buttons, and reports whether the action is one.
func (a alert) press(action string, decide func(agent.Ask, bool)) bool {
	if action == laterAction {
		a.log().Info("notification button pressed", "button", "Later")
		return true
	}
	for _, b := range a.buttons() {
		if b.action == action {
			a.log().Info("notification button pressed", "button", b.label)
			go decide(a.asks, b.allows)
			return true
		}
	}
	// The alert was reworded under the pointer. An ask that names no wait is refused, and the person is told so.
	if a.asks.Agent != "" && (strings.HasPrefix(action, "allow-") || strings.HasPrefix(action, "deny-")) {
		a.log().Warn("notification button refused", "reason", "it belongs to an earlier wait")
		go decide(agent.Ask{Agent: a.asks.Agent}, false)
	}
	return false
}
