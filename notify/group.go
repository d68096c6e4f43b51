package notify

import (
	"slices"

	"perch/core/agent"
)

const (
	summaryKey  key = "waiting"
	finishedKey key = "finished"
	// failuresKey holds the errors past those that have an alert of their own.
	failuresKey key = "failures"

	mostFailureAlerts = 3
)

// group is the rows that share one alert.
type group struct {
	key  key
	kind kind
	rows []agent.Agent
}

func (r *rules) gather(rows []agent.Agent) []group {
	var groups []group
	var failures []key
	for _, row := range rows {
		c := r.calls[row.ID]
		if c.announced.IsZero() || c.inherited {
			continue
		}
		k := c.key(row)
		if c.kind == kindFailure && !slices.Contains(failures, k) {
			if len(failures) < mostFailureAlerts {
				failures = append(failures, k)
			} else {
				k = failuresKey
			}
		}
		i := slices.IndexFunc(groups, func(g group) bool { return g.key == k })
		if i < 0 {
			i, groups = len(groups), append(groups, group{key: k, kind: c.kind})
		}
		groups[i].rows = append(groups[i].rows, row)
	}
	return groups
}

func (c *call) key(row agent.Agent) key {
	switch {
	case c.kind == kindFinish:
		return finishedKey
	case c.kind == kindFailure:
		return digestKey("failed", row.Detail)
	case c.summarised:
		return summaryKey
	default:
		return key("wait-" + row.ID)
	}
}

// digestKey is the same for the same text, and holds none of it.
func digestKey(prefix, text string) key {
	return key(prefix + "-" + string(agent.NewID(text)))
}
