// Alerts that are told once and ask for nothing: overlaps, quotas that run low, and limits that have reset.

package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

const (
	overlapTag tag = "overlap"
	quotaTag   tag = "quota"
	resetTag   tag = "reset"

	lowQuotaPercent = 90
	// resetJitter is how far two readings may differ on the time of one reset.
	resetJitter = time.Minute
)

func (r *rules) notices(s agent.Snapshot, now time.Time) (posts []post) {
	if len(r.settings.Events) == 0 {
		return nil
	}
	add := func(a alert, sound config.Alert) {
		if a.body != "" {
			a.kind = kindNote
			posts = append(posts, r.news(a, r.settings.SoundOf(sound), now))
		}
	}
	add(r.newOverlaps(s, now), config.AlertOverlap)
	add(r.lowQuotas(s, now), config.AlertQuota)
	add(r.resetLimits(s, now), config.AlertQuota)
	return posts
}

// newOverlaps tells of each pair of agents once, whatever other files they go on to share.
func (r *rules) newOverlaps(s agent.Snapshot, now time.Time) alert {
	a := alert{tag: overlapTag, title: "Agents have changed the same file"}
	var lines []string
	for _, row := range s.Agents {
		for _, overlap := range row.Overlaps {
			pair := string(min(row.ID, overlap.Agent) + " " + max(row.ID, overlap.Agent))
			if row.Hidden || row.SetAside() || len(overlap.Files) == 0 || !r.memory.Overlaps[pair].IsZero() {
				continue
			}
			other, listed := s.Find(overlap.Agent)
			if !listed || other.Hidden {
				continue
			}
			r.memory.Overlaps[pair] = now.UTC()
			a.opens = row.ID
			lines = append(lines, fit(other.Name, labelWidth)+" and "+who(row)+" — "+fileNames(overlap.Files))
		}
	}
	a.body = list(lines)
	return a
}

func fileNames(paths []string) string {
	// They may be of another system.
	name := fit(paths[0][strings.LastIndexAny(paths[0], `/\`)+1:], labelWidth)
	if len(paths) > 1 {
		return fmt.Sprintf("%s and %d more", name, len(paths)-1)
	}
	return name
}

// lowQuotas tells of each account's window once until it resets.
func (r *rules) lowQuotas(s agent.Snapshot, now time.Time) alert {
	var lines []string
	for _, q := range s.Quotas {
		if q.UsedPercent < lowQuotaPercent || !now.Before(q.Expires()) {
			continue
		}
		if i := slices.IndexFunc(r.memory.Quotas, func(told agent.Quota) bool { return sameWindow(q, told) }); i >= 0 {
			r.memory.Quotas[i].Account = q.Account
		} else {
			r.memory.Quotas = append(r.memory.Quotas, q)
			lines = append(lines, fit(q.Describe(now), detailWidth))
		}
	}
	return alert{tag: quotaTag, title: "A usage limit is near", body: list(lines)}
}

func sameWindow(a, b agent.Quota) bool {
	sameReset := a.ResetsAt.Sub(b.ResetsAt).Abs() < resetJitter
	// An account has a name only while there is a second one.
	renamed := (a.Account == "" || b.Account == "") && sameReset
	return a.Harness == b.Harness && a.Machine == b.Machine && a.WindowMinutes == b.WindowMinutes && (a.Account == b.Account || renamed)
}

// resetLimits tells of the agents that a limit stopped, once they can go on. Those whose limits reset within a moment share the alert.
func (r *rules) resetLimits(s agent.Snapshot, now time.Time) alert {
	stopped := s.Where(func(row agent.Agent) bool {
		untold := !row.LimitResets.IsZero() && !r.memory.Resets[row.ID].Equal(row.LimitResets)
		return untold && !row.Hidden && !row.SetAside() && row.Group != agent.GroupEarlier && now.Sub(row.LimitResets) < memoryLife
	})
	a := alert{tag: resetTag, title: "A usage limit has reset"}
	var lines []string
	for _, row := range stopped {
		r.wakeAt(row.LimitResets, now)
		awaitsAnother := slices.ContainsFunc(stopped, func(other agent.Agent) bool {
			return other.LimitResets.After(now) && other.LimitResets.Sub(row.LimitResets) < resetJitter
		})
		if now.Before(row.LimitResets) || awaitsAnother {
			continue
		}
		r.memory.Resets[row.ID] = row.LimitResets
		if a.opens == "" {
			a.opens = row.ID
		}
		lines = append(lines, who(row)+" can go on")
	}
	a.body = list(lines)
	return a
}
