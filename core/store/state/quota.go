package state

import (
	"cmp"
	"slices"
	"time"

	"perch/core/agent"
)

// Quota is a reading with the config folder whose account it is of.
type Quota struct {
	agent.Quota
	Home string `json:"home"`
}

func (q Quota) compare(other Quota) int {
	return cmp.Or(cmp.Compare(q.Harness, other.Harness), cmp.Compare(q.Home, other.Home), cmp.Compare(q.WindowMinutes, other.WindowMinutes))
}

// repeats reports whether it says so little more than an earlier reading that it is worth neither a write nor a snapshot.
func (q Quota) repeats(earlier Quota) bool {
	return int(q.UsedPercent) == int(earlier.UsedPercent) && q.ResetsAt.Sub(earlier.ResetsAt).Abs() < time.Minute && q.AsOf.Sub(earlier.AsOf) < 5*time.Minute
}

// NewestQuotas returns, in a fixed order, the newest reading of each limit among the stored and the found, unless its window has reset.
func NewestQuotas(now time.Time, stored, found []Quota) (newest []Quota) {
	all := slices.Concat(stored, found)
	// One from the future was taken before the clock was set back, and would outrank every later one.
	all = slices.DeleteFunc(all, func(q Quota) bool { return q.AsOf.After(now.Add(time.Minute)) })
	slices.SortStableFunc(all, func(a, b Quota) int { return b.AsOf.Compare(a.AsOf) })
	var seen []Quota
	for _, q := range all {
		sameLimit := func(other Quota) bool { return q.compare(other) == 0 }
		if slices.ContainsFunc(seen, sameLimit) {
			continue
		}
		seen = append(seen, q)
		if i := slices.IndexFunc(stored, sameLimit); i >= 0 && !stored[i].AsOf.After(q.AsOf) && q.repeats(stored[i]) {
			q = stored[i]
		}
		if now.Before(q.Expires()) && len(newest) < agent.MostQuotas {
			newest = append(newest, q)
		}
	}
	slices.SortFunc(newest, Quota.compare)
	return newest
}
