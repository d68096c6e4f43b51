// What each agent needs, and when the person is first told of it.

package notify

import (
	"cmp"
	"slices"
	"time"

	"perch/core/agent"
)

const (
	// A shorter turn ends before the person has gone anywhere.
	longTurn = 30 * time.Second
	// More than burstSize waits within burstWindow become one summary.
	burstSize   = 3
	burstWindow = 5 * time.Second
	// An agent may say that it waits a moment before it says what for, and some systems cannot reword an alert.
	detailGrace = 500 * time.Millisecond
	// A wait's alert stands for this long while its agent is unknown: nothing says that the need was met.
	unknownGrace = time.Minute
	// An agent may look idle for this long between the end of what it waited for and the turn that follows.
	idleGrace = 10 * time.Second
)

// alertKey identifies one wait, or the end of one turn. Its JSON names are those that released versions wrote.
type alertKey struct {
	Kind     kind   `json:"kind"`
	WaitID   string `json:"wait_id,omitempty"`
	Finished int64  `json:"finished,omitempty"`
}

// alertKeyOf reports whether the row is left for the person to deal with.
func alertKeyOf(row agent.Agent) (alertKey, bool) {
	// The outcome of an agent that another runs directly goes to that parent. A prompt in its own terminal is still the person's.
	nested := row.Parent != "" && !row.Owned && (row.State == agent.Done || row.State == agent.Failed)
	if !row.Outstanding() || row.Local.Remote.Stale || !row.Marked() && (nested || row.Place.Kind == agent.PlaceHeadless) {
		return alertKey{}, false
	}
	key := alertKey{Kind: kindOf(row)}
	switch key.Kind {
	case kindWait:
		key.WaitID = cmp.Or(row.Local.AlertKey, row.WaitID)
	case kindFailure, kindQuestion, kindFinish:
		key.Finished = row.Local.Finished.UnixMilli()
	}
	return key, true
}

func kindOf(row agent.Agent) kind {
	switch {
	case row.State == agent.Waiting:
		return kindWait
	case row.State == agent.Failed:
		return kindFailure
	case row.State == agent.Lost:
		return kindCrash
	case row.Stalled == agent.StallHandedBack:
		return kindHandedBack
	case row.State == agent.Done && row.Asks != "":
		return kindQuestion
	case row.Stalled == agent.StallRefused:
		return kindRefusal
	case row.State != agent.Done:
		return kindKept
	}
	return kindFinish
}

// need is what an agent is left with for the person, and what they have been told of it.
type need struct {
	alertKey
	// row is the agent as it last had the need, and unknownAt when its state turned unknown, if it has.
	row       agent.Agent
	unknownAt time.Time
	began     time.Time
	// backlog marks a need that was open at start-up or during a pause.
	backlog bool
	// awaited marks the end of work that was pending, which is news however short its last turn.
	awaited bool
	// woken marks a need whose snooze has just ended, which is news whatever it is.
	woken bool
	// announced is when the person was told, and zero until then.
	announced time.Time
	// quietSince is when they were last told, or else first could have been.
	quietSince time.Time
	// fresh is set during the step that tells of it.
	fresh bool
	// shared is the summary that stands in for its own alert, if one does.
	shared tag
	// summarised marks a need that the person was told of when they came back.
	summarised bool
	// withdrawn marks a need that has no alert until its next reminder: the person has looked at it, or its row was out of sight.
	withdrawn bool
}

// tell puts the need in front of the person, in a summary unless that is empty.
func (n *need) tell(summary tag, now time.Time) {
	n.announced = cmp.Or(n.announced, now)
	n.quietSince = now
	n.fresh = true
	n.shared = summary
	n.withdrawn = false
}

func (n *need) showing() bool { return !n.announced.IsZero() && !n.withdrawn }

// track brings the needs up to date, and returns those whose rows are in sight, in the order of the list.
func (r *rules) track(s agent.Snapshot, now time.Time) (open []*need) {
	first, paused := r.started.IsZero(), r.paused(s, now)
	if first {
		r.started = now
	}
	r.started = rewound(r.started, now)
	needs := map[agent.ID]*need{}
	snoozed := map[agent.ID]time.Time{}
	for _, row := range s.Agents {
		if !row.SnoozedUntil.IsZero() {
			snoozed[row.ID] = row.Since
			continue
		}
		n := r.needs[row.ID]
		if n != nil && n.Kind == kindWait && row.State == agent.Unknown && !row.Local.Remote.Stale && !row.Muted {
			n.unknownAt = cmp.Or(n.unknownAt, now)
			if !n.announced.IsZero() && !paused && now.Sub(n.unknownAt) < unknownGrace {
				r.wakeAt(n.unknownAt.Add(unknownGrace), now)
				needs[row.ID] = n
				open = append(open, n)
				continue
			}
		}
		key, ok := alertKeyOf(row)
		if !ok || !slices.Contains(r.settings.Events, kinds[key.Kind].event) {
			// A need outlasts a dropped link, a long spell of `unknown` or a deleted file, so that it is not told again afterwards.
			if n != nil && (row.Local.Remote.Stale || row.State == agent.Unknown || row.State.Ended()) {
				n.withdrawn = !n.announced.IsZero()
				needs[row.ID] = n
			}
			continue
		}
		switch {
		case first || paused:
			n = &need{alertKey: key, backlog: true}
		case n == nil || n.alertKey != key:
			since, wasSnoozed := r.snoozed[row.ID]
			n = &need{alertKey: key, began: now, woken: wasSnoozed && since.Equal(row.Since)}
		case row.Local.Looked && (!n.row.Local.Looked || lookingAt(row) && !lookingAt(n.row)):
			n.withdrawn = !n.announced.IsZero()
		}
		n.row = row
		n.unknownAt = time.Time{}
		needs[row.ID] = n
		open = append(open, n)
	}
	r.needs = needs
	r.snoozed = snoozed
	r.trackPending(s, now)
	if first && !paused {
		r.inherit(now)
		r.resume()
	}
	return open
}

func lookingAt(row agent.Agent) bool {
	return row.Local.Focus == agent.FocusOn || row.Local.Focus == agent.FocusAllAlong
}

// trackPending hands the fact that an agent was pending on to the finish that follows.
func (r *rules) trackPending(s agent.Snapshot, now time.Time) {
	pending := map[agent.ID]time.Time{}
	for _, row := range s.Agents {
		idleAt, was := r.pending[row.ID]
		interrupted := !idleAt.IsZero() && now.Sub(idleAt) > idleGrace
		switch {
		case row.Pending.On != "":
			pending[row.ID] = time.Time{}
		case !was, interrupted:
		case row.State == agent.Done, row.State == agent.Failed:
			if n := r.needs[row.ID]; n != nil {
				n.awaited = true
			}
		case row.State == agent.Idle:
			pending[row.ID] = cmp.Or(idleAt, now)
		default:
			pending[row.ID] = time.Time{}
		}
	}
	r.pending = pending
}

// announce tells of the needs that are new.
func (r *rules) announce(needs []*need, now time.Time) {
	// The backlog goes out in one piece, though the answers about focus come one by one.
	unsettled := slices.ContainsFunc(needs, func(n *need) bool { return n.backlog && n.row.Local.Focus == agent.FocusPending })
	var recentWaits []*need
	for _, n := range needs {
		// It lies ahead once the clock is set back.
		n.quietSince = agent.Earliest(now, n.quietSince)
		// The answer came too late to hold the alert back, so it is taken back and held now.
		if n.row.Local.Focus == agent.FocusAllAlong && !n.withdrawn {
			n.announced = time.Time{}
		}
		held := n.row.Local.Focus != agent.FocusAway || n.backlog && unsettled
		if n.announced.IsZero() && !held && r.worthTelling(n) && !r.awaitsDetail(n, now) {
			n.tell("", now)
			if n.backlog {
				n.shared = summaryTag
			}
		}
		if n.Kind == kindWait && !n.backlog && now.Sub(n.announced) < burstWindow {
			recentWaits = append(recentWaits, n)
		}
	}
	if len(recentWaits) > burstSize {
		for _, n := range recentWaits {
			n.shared = cmp.Or(n.shared, summaryTag)
		}
	}
}

func (r *rules) awaitsDetail(n *need, now time.Time) bool {
	until := n.began.Add(detailGrace)
	if n.row.Detail != "" || !now.Before(until) {
		return false
	}
	r.wakeAt(until, now)
	return true
}

// worthTelling reports whether a need alerts at once. Others still get their reminders, unless they are dormant.
func (r *rules) worthTelling(n *need) bool {
	row := n.row
	ended := row.Local.Finished
	if n.Kind == kindCrash {
		ended = row.Since
	}
	switch {
	case n.Kind == kindWait, n.woken:
		return true
	case row.Stalled == agent.StallHandedBack:
		return !n.backlog
	case n.backlog, n.Kind == kindRefusal, n.Kind == kindKept, row.Local.Looked:
		return false
	case n.Kind == kindFinish && n.awaited:
		return true
	case !ended.IsZero() && ended.Before(r.started):
		// Old work also turns up later, in a config folder that has just been found.
		return false
	case n.Kind == kindFailure:
		return row.Local.Job == nil && !row.Local.Remote.Dormant || row.PID != 0
	}
	return n.Kind != kindFinish || row.Local.Worked >= longTurn
}

// inherit brings back, with no sound, the alerts that the perch before this one withdrew as it made way.
func (r *rules) inherit(now time.Time) {
	var waits []*need
	for _, row := range r.fromHandover.Agents {
		key, alerts := alertKeyOf(row)
		n := r.needs[row.ID]
		if n == nil || !alerts || n.alertKey != key || row.Local.Focus != agent.FocusAway || row.Local.Looked {
			continue
		}
		switch {
		case key.Kind == kindWait:
			n.announced = now
			waits = append(waits, n)
		case key.Kind == kindQuestion, key.Kind == kindFailure && row.PID != 0:
			n.announced = now
		}
	}
	if len(waits) > burstSize {
		for _, n := range waits {
			n.shared = summaryTag
		}
	}
	r.fromHandover = agent.Snapshot{}
}

// resume takes up the needs that a killed perch had told of, and that still stand.
func (r *rules) resume() {
	for id, told := range r.fromCrash {
		if n := r.needs[id]; n != nil && n.alertKey == told.alertKey {
			n.announced = told.Announced
			n.shared = told.Shared
			n.withdrawn = told.Withdrawn
		}
	}
	r.fromCrash = nil
}
