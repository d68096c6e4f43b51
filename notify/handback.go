package notify

import (
	"context"
	"slices"
	"strings"

	"perch/core/agent"
)

// HandedBack tells once of each held message that is handed back after its agent has left the list, until ctx ends.
// A pause and quiet hours put that off. An agent that has a row is the rules' to tell of.
func HandedBack(ctx context.Context, snapshots <-chan agent.Snapshot, tell func(title, body string)) {
	known := map[agent.Problem]bool{}
	for first := true; ; first = false {
		var list agent.Snapshot
		select {
		case <-ctx.Done():
			return
		case list = <-snapshots:
		}
		for _, p := range list.Problems {
			switch {
			case known[p], !strings.HasPrefix(p.Source, agent.HandedBack):
			case first, namesARow(p, list):
				known[p] = true
			case !list.Paused && list.QuietUntil.IsZero():
				known[p] = true
				tell("A "+p.Source+" was not sent", p.Message)
			}
		}
	}
}

func namesARow(p agent.Problem, list agent.Snapshot) bool {
	return slices.ContainsFunc(list.Agents, func(row agent.Agent) bool {
		id, _, _ := strings.Cut(string(row.ID), "@")
		return row.Machine == p.Machine && strings.Contains(p.Message, id)
	})
}
