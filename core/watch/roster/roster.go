// Package roster holds the rules of the list: which sightings are rows, how
// long the ended stay, and the order. It does no I/O, and is handed the clock.
package roster

import (
	"cmp"
	"slices"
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
		if next[id] != nil || !before.admitted || endings[id] == harness.Moved {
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
	r.ended, r.Since = now, now
	r.State = agent.Stopped
	r.Need, r.WaitID, r.Detail = "", "", ""
	r.PID = 0
	r.AcceptsInput = false
	r.Local.Call = agent.Call{}
	r.Local.Question = nil
	if how == harness.Vanished {
		r.State = agent.Lost
	}
}

// Has reports whether an agent is still a row.
func (r *Roster) Has(id agent.ID) bool { return r.rows[id] != nil }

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
		a.State, a.Group = judge(a, now, stored)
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
		*field = text.Cut(text.Line(*field), nameWidth)
	}
	a.Name = cmp.Or(a.Name, string(a.ID))
	a.Detail = text.Cut(text.Line(a.Detail), detailWidth)
	a.Cwd = text.Inert(a.Cwd)
	// UTC also drops the monotonic reading, so that equal rows compare equal.
	a.Since = a.Since.UTC().Truncate(time.Millisecond)
	a.Local.Finished = a.Local.Finished.UTC()
	return a
}

// dormant is a background job with no process.
func dormant(a agent.Agent) bool { return a.Place.Kind == agent.PlaceBackground && a.PID == 0 }

// judge applies what the person has seen.
func judge(a agent.Agent, now time.Time, stored *state.State) (agent.State, agent.Group) {
	seen := stored.HasSeen(a.ID, a.Since)
	shelved := dormant(a) && a.State != agent.Working && (seen || now.Sub(a.Since) >= keepUnseenJobFor)
	state := a.State
	if state == agent.Done && (seen || shelved) {
		state = agent.Idle
	}
	switch {
	case shelved || state.Ended():
		return state, agent.GroupEarlier
	case state == agent.Working:
		return state, agent.GroupWorking
	case a.Place.Kind == agent.PlaceHeadless:
		// With no door, there is nothing that the person could do for it.
		return state, agent.GroupIdle
	case state == agent.Waiting:
		return state, agent.GroupNeedsYou
	case state == agent.Failed && !seen && (a.Owned || a.Place.Kind != agent.PlaceBackground):
		return state, agent.GroupNeedsYou
	case state == agent.Done, state == agent.Failed && !seen:
		return state, agent.GroupFinished
	}
	return state, agent.GroupIdle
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
