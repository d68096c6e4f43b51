package notify

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

const (
	// A shorter turn ends before the person has gone anywhere.
	longTurn = 30 * time.Second
	// More than burstSize waits within burstWindow become one summary.
	burstSize   = 3
	burstWindow = 5 * time.Second
	// Alerts closer together than this share one sound.
	soundGap = 2 * time.Second
	// An agent may say that it waits a moment before it says what for, and some systems cannot reword an alert.
	detailGrace = 500 * time.Millisecond
	// A wait's alert stands for this long while its agent is unknown: nothing says that the need was met.
	doubtGrace = time.Minute
)

// occasion identifies one wait, or the end of one turn.
type occasion struct {
	kind     kind
	waitID   string
	finished int64
}

// call is an agent's current claim on the person.
type call struct {
	occasion
	// backlog marks a call that was open at start-up or during a pause.
	backlog bool
	began   time.Time
	// announced is when the person was told, and zero until then.
	announced time.Time
	// summarised marks a wait that has no alert of its own.
	summarised bool
	reminded   bool
	// inherited marks a wait that was told of by the perch before this one, or before it dropped out of sight. It has no alert until its reminder.
	inherited bool
	// row is the agent as it last called, and lostAt when its state turned unknown, if it has.
	row    agent.Agent
	lostAt time.Time
}

// rules turns snapshots into changes to what is on screen.
type rules struct {
	wishes config.Notify
	// told is the last list of the perch that this one took over from.
	told agent.Snapshot
	// resumed is what a perch that was killed had told of.
	resumed   map[agent.ID]toldCall
	started   time.Time
	lastSound time.Time
	// due is when to step again though no snapshot has come, and zero for never.
	due   time.Time
	calls map[agent.ID]*call
	shown map[key]alert
}

// step takes the next snapshot. Snapshots may be skipped.
func (r *rules) step(s agent.Snapshot, now time.Time) (posts []post, withdrawn []key) {
	rows := r.track(s, now)
	r.due = time.Time{}
	var fresh []agent.ID
	if !r.paused(s, now) {
		fresh = append(r.announce(rows, now), r.remind(rows, now)...)
	}
	r.setAlarm(now)

	wanted := map[key]alert{}
	for _, group := range r.gather(rows) {
		a := compose(group.key, group.kind, group.rows)
		wanted[a.key] = a
		joined := slices.ContainsFunc(group.rows, func(row agent.Agent) bool { return slices.Contains(fresh, row.ID) })
		before, showing := r.shown[a.key]
		if !joined && a == before {
			continue
		}
		sound := r.wishes.Sound && joined && a.lasting() && now.Sub(r.lastSound) >= soundGap
		if sound {
			r.lastSound = now
		}
		posts = append(posts, post{alert: a, news: joined || !showing, sound: sound})
	}
	for _, k := range slices.Sorted(maps.Keys(r.shown)) {
		if _, ok := wanted[k]; !ok {
			withdrawn = append(withdrawn, k)
		}
	}
	r.shown = wanted
	return posts, withdrawn
}

// track brings the calls up to date, and returns the rows that have one.
func (r *rules) track(s agent.Snapshot, now time.Time) []agent.Agent {
	first := r.started.IsZero()
	if first {
		r.started = now
	}
	r.started = rewound(r.started, now)
	var rows []agent.Agent
	calls := map[agent.ID]*call{}
	for _, row := range s.Agents {
		if c := r.calls[row.ID]; c != nil && c.kind == kindWait && row.State == agent.Unknown && !row.Local.Remote.Stale && !row.Muted {
			if c.lostAt = cmp.Or(c.lostAt, now); !c.announced.IsZero() && !r.paused(s, now) && now.Sub(c.lostAt) < doubtGrace {
				calls[row.ID], rows = c, append(rows, c.row)
				continue
			}
		}
		// A call outlasts a dropped link, a long spell of `unknown` or a deleted file, so that it is not told again afterwards.
		if c := r.calls[row.ID]; c != nil && (row.Local.Remote.Stale || row.State == agent.Unknown || row.State.Ended()) {
			calls[row.ID], c.inherited = c, !c.announced.IsZero()
		}
		o, ok := occasionOf(row)
		if !ok || !r.wanted(o.kind) {
			continue
		}
		c := r.calls[row.ID]
		if first || r.paused(s, now) {
			c = &call{occasion: o, backlog: true}
		} else if c == nil || c.occasion != o {
			c = &call{occasion: o, began: now}
		}
		calls[row.ID], c.row, c.lostAt = c, row, time.Time{}
		rows = append(rows, row)
	}
	if r.calls = calls; first && !r.paused(s, now) {
		r.inherit(now)
		r.resume()
	}
	return rows
}

func occasionOf(row agent.Agent) (occasion, bool) {
	// An agent answers for one that it runs itself, and may not approve for one that it had perch launch.
	nested := row.Parent != "" && !row.Owned
	if row.Hidden || row.Muted || nested || row.Place.Kind == agent.PlaceHeadless || !row.WantsAttention() {
		return occasion{}, false
	}
	switch row.State {
	case agent.Waiting:
		return occasion{kind: kindWait, waitID: cmp.Or(row.Local.AlertKey, row.WaitID)}, true
	case agent.Failed:
		return occasion{kind: kindFailure, finished: row.Local.Finished.UnixMilli()}, true
	default:
		return occasion{kind: kindFinish, finished: row.Local.Finished.UnixMilli()}, true
	}
}

// announce marks the calls that the person is told of now, and returns their agents.
func (r *rules) announce(rows []agent.Agent, now time.Time) (fresh []agent.ID) {
	// The backlog goes out in one piece, though the answers about gaze come one by one.
	unsettled := slices.ContainsFunc(rows, func(row agent.Agent) bool {
		return r.calls[row.ID].backlog && row.Local.Focus == agent.FocusPending
	})
	var recentWaits []*call
	for _, row := range rows {
		c := r.calls[row.ID]
		// The answer came too late to hold the alert back, so it is taken back and held now.
		if row.Local.Focus == agent.FocusAllAlong && !c.inherited {
			c.announced = time.Time{}
		}
		held := row.Local.Focus != agent.FocusAway || c.backlog && unsettled
		if c.announced.IsZero() && !held && r.worthTelling(row, c) && !r.awaitsDetail(row, c, now) {
			c.announced, c.summarised = now, c.backlog
			fresh = append(fresh, row.ID)
		}
		if c.kind == kindWait && !c.backlog && now.Sub(c.announced) < burstWindow {
			recentWaits = append(recentWaits, c)
		}
	}
	if len(recentWaits) > burstSize {
		for _, c := range recentWaits {
			c.summarised = true
		}
	}
	return fresh
}

func (r *rules) awaitsDetail(row agent.Agent, c *call, now time.Time) bool {
	until := c.began.Add(detailGrace)
	if row.Detail != "" || !now.Before(until) {
		return false
	}
	if r.due.IsZero() || until.Before(r.due) {
		r.due = until
	}
	return true
}

func (r *rules) worthTelling(row agent.Agent, c *call) bool {
	finished := row.Local.Finished
	switch {
	case c.kind == kindWait:
		return true
	case c.backlog, !finished.IsZero() && finished.Before(r.started):
		// Old work also turns up later, in a config folder that has just been found.
		return false
	case c.kind == kindFailure:
		return row.Local.Job == nil && !row.Local.Remote.Dormant || row.PID != 0
	default:
		return row.Local.Worked >= longTurn
	}
}
