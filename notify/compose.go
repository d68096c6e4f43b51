package notify

import (
	"fmt"
	"strings"

	"perch/core/agent"
	"perch/core/sys/text"
)

// Widths are in terminal cells.
const (
	labelWidth  = 48
	folderWidth = 24
	detailWidth = 280
	// A shared alert names this many agents, and counts the rest.
	listedAgents = 5
)

// compose words the alert for some rows. A click goes to the first, which has waited longest.
func compose(k key, kind kind, rows []agent.Agent) alert {
	first := rows[0]
	a := alert{key: k, kind: kind, opens: first.ID}
	switch {
	case len(rows) == 1:
		// A command is easier to read on a line of its own; the colon is for desktops that join lines.
		a.title, a.body = who(first), join(verdict(first), ":\n", fit(first.Detail, detailWidth))
		a.asks, _ = first.Ask()
	case kind == kindWait:
		a.title = fmt.Sprintf("%d agents need you", len(rows))
		a.body = list(rows, withDetail)
	case k == failuresKey:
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

func who(row agent.Agent) string {
	name := fit(row.Label(), labelWidth)
	if folder := fit(row.Folder(), folderWidth); folder != "" && folder != name {
		name += " · " + folder
	}
	if row.Account != "" {
		name += " · " + fit(row.Account, folderWidth)
	}
	if row.Remote() {
		name += " · " + fit(row.Machine, folderWidth)
	}
	return name
}

func withDetail(row agent.Agent) string { return join(who(row), " — ", fit(row.Detail, labelWidth)) }

func verdict(row agent.Agent) string {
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

func fit(s string, width int) string { return text.Cut(text.Line(s), width) }
