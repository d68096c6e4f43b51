package notify

import (
	"context"
	"strings"

	"perch/core/agent"
)

// HandedBack tells once of each held message that could not be sent, on any machine, until ctx ends. A pause puts that off.
func HandedBack(ctx context.Context, snapshots <-chan agent.Snapshot, tell func(title, body string)) {
	var told map[agent.Problem]bool
	for {
		var list agent.Snapshot
		select {
		case <-ctx.Done():
			return
		case list = <-snapshots:
		}
		if list.Paused {
			continue
		}
		standing := map[agent.Problem]bool{}
		for _, p := range list.Problems {
			if !strings.HasPrefix(p.Source, agent.HandedBack) {
				continue
			}
			if !told[p] {
				tell("A "+p.Source+" was not sent", p.Message)
			}
			standing[p] = true
		}
		told = standing
	}
}
