// Which needs share an alert.

package notify

import (
	"slices"

	"perch/core/agent"
)

const (
	summaryTag   tag = "waiting"
	finishedTag  tag = "finished"
	questionsTag tag = "questions"
	crashesTag   tag = "crashes"
	reminderTag  tag = "reminder"
	awayTag      tag = "away"
	// failuresTag holds the errors past those that have an alert of their own.
	failuresTag tag = "failures"

	mostFailureAlerts = 3
)

// group is the needs that share one alert, the most urgent first.
type group struct {
	tag   tag
	needs []*need
}

func gather(needs []*need) []group {
	var groups []group
	var failures []tag
	for _, n := range needs {
		if !n.showing() {
			continue
		}
		t := n.tag()
		if n.Kind == kindFailure && n.shared == "" && !slices.Contains(failures, t) {
			if len(failures) < mostFailureAlerts {
				failures = append(failures, t)
			} else {
				t = failuresTag
			}
		}
		i := slices.IndexFunc(groups, func(g group) bool { return g.tag == t })
		if i < 0 {
			i = len(groups)
			groups = append(groups, group{tag: t})
		}
		groups[i].needs = append(groups[i].needs, n)
	}
	for _, g := range groups {
		slices.SortStableFunc(g.needs, func(a, b *need) int { return slices.Index(byUrgency, a.Kind) - slices.Index(byUrgency, b.Kind) })
	}
	return groups
}

func (n *need) tag() tag {
	switch {
	case n.shared != "":
		return n.shared
	case n.Kind == kindFinish:
		return finishedTag
	case n.Kind == kindQuestion:
		return questionsTag
	case n.Kind == kindCrash:
		return crashesTag
	case n.Kind == kindFailure:
		return digestTag("failed", n.row.Detail)
	}
	return tag("wait-" + n.row.ID)
}

// digestTag is the same for the same text, and holds none of it.
func digestTag(prefix, text string) tag {
	return tag(prefix + "-" + string(agent.NewID(text)))
}

func (g group) alert() alert {
	rows := make([]agent.Agent, len(g.needs))
	for i, n := range g.needs {
		rows[i] = n.row
	}
	return compose(g.tag, rows)
}
