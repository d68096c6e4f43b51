// Package roster holds the rules of the list: which sightings are rows, how
// long the ended stay, and the order. It does no I/O, and is handed the clock.
package roster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/config"
	"perch/core/store/state"
	"perch/core/sys/text"
)

const (
	// probation keeps scripted runs of a few seconds off the list.
	probation = 10 * time.Second
	// keepEndedFor is how long an ended agent stays.
	keepEndedFor = time.Minute
	// keepUnseenJobFor is when a job with no process moves to Earlier unseen.
	keepUnseenJobFor = 24 * time.Hour

	nameWidth   = 200
	detailWidth = 2000
)

// Roster remembers what sightings alone cannot tell. The zero value is empty and ready.
type Roster struct {
	// Hide and Mute are the person's rules.
	Hide, Mute config.Rules
	rows       map[agent.ID]*row
}

type row struct {
	harness.Sighting
	// admitted stays set, so that answering a young agent's prompt does not hide it again.
	admitted bool
	// ended is when it was first missing from the sightings.
	ended time.Time
	// rules names those that shaped it in the last list.
	rules []string
}

// Update takes in everything that is sighted now.
func (r *Roster) Update(now time.Time, sightings []harness.Sighting, endings map[agent.ID]harness.Ending) {
	next := make(map[agent.ID]*row, len(sightings))
	for _, s := range sightings {
		before := r.rows[s.ID]
		s.Local.Finished = agent.PrintableTime(s.Local.Finished)
		if agent.PrintableTime(s.Since).IsZero() {
			s.Since = now
			if before != nil && before.State == s.State {
				s.Since = before.Since
			}
		}
		next[s.ID] = &row{Sighting: s, admitted: before != nil && before.admitted || admits(s, now)}
	}
	for id, before := range r.rows {
		if next[id] != nil || !before.admitted || endings[id] == harness.Moved || endings[id] == harness.Withdrawn {
			continue
		}
		if before.ended.IsZero() {
			// A job that had stopped long ago is not listed as ended again when it is removed.
			if before.State.Ended() {
				continue
			}
			before.end(now, endings[id])
		}
		if now.Sub(before.ended) < keepEndedFor {
			next[id] = before
		}
	}
	r.rows = next
}

func admits(s harness.Sighting, now time.Time) bool {
	// A start that lies ahead was before the clock was set back.
	aged := now.Sub(s.Started).Abs() >= probation
	return s.Owned || s.Place.Kind == agent.PlaceBackground || s.State == agent.Waiting || aged
}

func (r *row) end(now time.Time, how harness.Ending) {
	r.ended = now
	r.Since = now
	r.State = agent.Stopped
	r.Why = "its observer no longer reports it"
	r.Need = ""
	r.WaitID = ""
	r.Detail = ""
	r.Asks = ""
	r.Pending = agent.Pending{}
	r.PID = 0
	r.AcceptsInput = false
	r.Overlaps = nil
	r.Local.Call = agent.Call{}
	r.Local.Question = nil
	if how == harness.Vanished {
		r.State = agent.Lost
		r.Why = "its process ended with no goodbye"
	}
}

// Has reports whether an agent is still a row.
func (r *Roster) Has(id agent.ID) bool { return r.rows[id] != nil }

// Why says what a row's state in the last list rests on: its program's evidence, then the rules of the list. It holds none of the agent's text.
func (r *Roster) Why(id agent.ID) string {
	row := r.rows[id]
	return strings.Join(slices.Concat([]string{cmp.Or(row.Why, "its observer says so")}, row.rules), "; ")
}

// List returns the rows in order, and the time at which the clock alone will change them, if any.
func (r *Roster) List(now time.Time, stored *state.State) (list []agent.Agent, next time.Time) {
	list = make([]agent.Agent, 0, len(r.rows))
	for _, row := range r.rows {
		dismissed := !row.ended.IsZero() && stored.Seen[row.ID].After(row.ended)
		if dismissed {
			continue
		}
		a := clean(row.Agent)
		a.Hidden = !row.admitted || r.Hide.Match(a)
		a.Muted = stored.IsMuted(a.ID, r.Mute.Match(a))
		a.State, a.Group, row.rules = judge(a, now, stored)
		if !row.admitted {
			row.rules = append(row.rules, "hidden until it has run for ten seconds")
		} else if a.Hidden {
			row.rules = append(row.rules, "hidden by a rule in the settings")
		}
		list = append(list, a)
		if due := row.due(); due.After(now) && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	Sort(list)
	return list, next
}

func (r *row) due() time.Time {
	switch {
	case !r.ended.IsZero():
		return r.ended.Add(keepEndedFor)
	case !r.admitted:
		return r.Started.Add(probation)
	case dormant(r.Agent):
		return r.Since.Add(keepUnseenJobFor)
	}
	return time.Time{}
}

// clean is the one place where an agent's text is made safe for every view.
func clean(a agent.Agent) agent.Agent {
	for _, field := range []*string{&a.Name, &a.Title, &a.SessionID, &a.Repo, &a.Branch, &a.Account, &a.Place.Target} {
		*field = text.Fit(*field, nameWidth)
	}
	a.Name = cmp.Or(a.Name, string(a.ID))
	a.Detail = text.Fit(a.Detail, detailWidth)
	a.Asks = text.Fit(a.Asks, detailWidth)
	a.Cwd = text.Inert(a.Cwd)
	a.Receipt.PullRequest = text.Fit(a.Receipt.PullRequest, nameWidth)
	// UTC also drops the monotonic reading, so that equal rows compare equal.
	a.Since = a.Since.UTC().Truncate(time.Millisecond)
	a.Local.Finished = a.Local.Finished.UTC()
	a.Pending.Until = agent.PrintableTime(a.Pending.Until).Truncate(time.Millisecond)
	if a.State != agent.Working || a.Pending.On == "" {
		a.Pending = agent.Pending{}
	}
	return a
}

// dormant is a background job with no process.
func dormant(a agent.Agent) bool { return a.Place.Kind == agent.PlaceBackground && a.PID == 0 }

// judge applies what the person has seen, and names the rules that made a difference.
func judge(a agent.Agent, now time.Time, stored *state.State) (shown agent.State, group agent.Group, rules []string) {
	seen := stored.HasSeen(a.ID, a.Since)
	shelved := dormant(a) && a.State != agent.Working && (seen || now.Sub(a.Since) >= keepUnseenJobFor)
	if seen && (shelved || a.State == agent.Done || a.State == agent.Failed) {
		rules = append(rules, "you have seen it, or it is older than perch's first run")
	}
	if shelved {
		rules = append(rules, "a job with no process moves to Earlier once seen, or after a day")
	}
	shown = a.State
	if shown == agent.Done && (seen || shelved) {
		shown = agent.Idle
	}
	switch {
	case shelved || shown.Ended():
		group = agent.GroupEarlier
	case shown == agent.Working:
		group = agent.GroupWorking
	case a.Place.Kind == agent.PlaceHeadless:
		// With no door, there is nothing that the person could do for it.
		group = agent.GroupIdle
		rules = append(rules, "with no terminal of its own it needs nobody")
	case a.Parent != "" && !a.Owned && (shown == agent.Done || shown == agent.Failed):
		group = agent.GroupIdle
		rules = append(rules, "its outcome goes to the agent that runs it")
	case shown == agent.Waiting, shown == agent.Failed && !seen && (a.Owned || a.Place.Kind != agent.PlaceBackground):
		group = agent.GroupNeedsYou
	case shown == agent.Done, shown == agent.Failed && !seen:
		group = agent.GroupFinished
	default:
		group = agent.GroupIdle
	}
	return shown, group, rules
}

var stateOrder = agent.States()

func rank(a agent.Agent) int {
	sortsAs := a.State
	if a.State == agent.Failed && a.Group != agent.GroupNeedsYou || a.Group == agent.GroupEarlier && a.State != agent.Lost {
		sortsAs = agent.Stopped
	}
	return slices.Index(stateOrder, sortsAs)
}

// Sort puts the longest in each state first, but of what is over, the latest.
func Sort(list []agent.Agent) {
	slices.SortFunc(list, func(a, b agent.Agent) int {
		age := a.Since.Compare(b.Since)
		if rank(a) >= slices.Index(stateOrder, agent.Stopped) {
			age = -age
		}
		return cmp.Or(rank(a)-rank(b), age, cmp.Compare(a.ID, b.ID))
	})
}
