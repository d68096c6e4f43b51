package watch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"perch/core/agent"
)

const mostFolders = 10

// folders holds when an agent was last active in each. It is never stored.
type folders map[string]time.Time

// take notes the rows' folders, and returns the most recent in order of path, which keeps a menu still.
func (f folders) take(list []agent.Agent) []string {
	for _, a := range list {
		if a.Cwd != "" && !a.Hidden && a.Place.Kind != agent.PlaceHeadless && a.Since.After(f[a.Cwd]) {
			f[a.Cwd] = a.Since
		}
	}
	latest := slices.SortedFunc(maps.Keys(f), func(a, b string) int { return cmp.Or(f[b].Compare(f[a]), cmp.Compare(a, b)) })
	for _, old := range latest[min(len(latest), mostFolders):] {
		delete(f, old)
	}
	return slices.Sorted(maps.Keys(f))
}
