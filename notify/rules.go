package notify

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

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
	unknownGrace = time.Minute
	// An agent may look idle for this long between the end of what it waited for and the turn that follows.
	idleGrace = 10 * time.Second
)

// alertKey identifies one wait, or the end of one turn.
type alertKey struct {
	kind     kind
	waitID   string
	finished int64
}

// need is an agent's wait, failure or finished turn, and what the person has been told of it.
type need struct {
	alertKey
	// backlog marks a need that was open at start-up or during a pause.
	backlog bool
	// awaited marks the end of work that was pending, which is news however short its last turn.
	awaited bool
	began   time.Time
	// announced is when the person was told, and zero until then.
	announced time.Time
	// summarised marks a wait that has no alert of its own.
	summarised bool
	reminded   bool
	// inherited marks a wait that was announced before its row turned unknown. Only its reminder shows.
	inherited bool
	// row is the agent as it last had the need, and unknownAt when its state turned unknown, if it has.
	row       agent.Agent
	unknownAt time.Time
}

// rules turns snapshots into changes to what is on screen.
type rules struct {
	settings config.Notify
	// fromHandover is the last list of the perch that this one took over from.
	fromHandover agent.Snapshot
	// fromCrash is what a perch that was killed had told of.
	fromCrash map[agent.ID]toldNeed
	started   time.Time
	sounds    *rate.Limiter
	// due is when to step again though no snapshot has come, and zero for never.
	due   time.Time
	needs map[agent.ID]*need
	shown map[tag]alert
	// pending holds the agents that were pending and have had no outcome since, each with when it turned idle, if it is.
	pending map[agent.ID]time.Time
}

func newRules(told agent.Snapshot) *rules {
	return &rules{fromHandover: told, sounds: rate.NewLimiter(rate.Every(soundGap), 1)}
}

// step takes the next snapshot. Snapshots may be skipped.
func (r *rules) step(s agent.Snapshot, now time.Time) (posts []post, withdrawn []tag) {
	rows := r.track(s, now)
	r.trackPending(s, now)
	r.due = time.Time{}
	var fresh []agent.ID
	if !r.paused(s, now) {
		fresh = append(r.announce(rows, now), r.remind(rows, now)...)
	}
	r.setAlarm(now)

	wanted := map[tag]alert{}
	for _, group := range r.gather(rows) {
		a := compose(group.tag, group.kind, group.rows)
		wanted[a.tag] = a
		joined := slices.ContainsFunc(group.rows, func(row agent.Agent) bool { return slices.Contains(fresh, row.ID) })
		before, showing := r.shown[a.tag]
		if !joined && a == before {
			continue
		}
		sound := r.settings.Sound && joined && a.lasting() && r.sounds.AllowN(now, 1)
		posts = append(posts, post{alert: a, news: joined || !showing, sound: sound})
	}
	for _, t := range slices.Sorted(maps.Keys(r.shown)) {
		if _, ok := wanted[t]; !ok {
			withdrawn = append(withdrawn, t)
		}
	}
	r.shown = wanted
	return posts, withdrawn
}

// track brings the needs up to date, and returns the rows that have one.
func (r *rules) track(s agent.Snapshot, now time.Time) []agent.Agent {
	first, paused := r.started.IsZero(), r.paused(s, now)
	if first {
		r.started = now
	}
	r.started = rewound(r.started, now)
	var rows []agent.Agent
	needs := map[agent.ID]*need{}
	for _, row := range s.Agents {
		n := r.needs[row.ID]
		if n != nil && n.kind == kindWait && row.State == agent.Unknown && !row.Local.Remote.Stale && !row.SetAside() {
			n.unknownAt = cmp.Or(n.unknownAt, now)
			if !n.announced.IsZero() && !paused && now.Sub(n.unknownAt) < unknownGrace {
				needs[row.ID] = n
				rows = append(rows, n.row)
				continue
			}
		}
		// A need outlasts a dropped link, a long spell of `unknown` or a deleted file, so that it is not told again afterwards.
		if n != nil && (row.Local.Remote.Stale || row.State == agent.Unknown || row.State.Ended()) {
			n.inherited = !n.announced.IsZero()
			needs[row.ID] = n
		}
		key, ok := alertKeyOf(row)
		if !ok || !slices.Contains(r.settings.Events, key.kind.state()) {
			continue
		}
		if first || paused {
			n = &need{alertKey: key, backlog: true}
		} else if n == nil || n.alertKey != key {
			n = &need{alertKey: key, began: now}
		}
		n.row = row
		n.unknownAt = time.Time{}
		needs[row.ID] = n
		rows = append(rows, row)
	}
	r.needs = needs
	if first && !paused {
		r.inherit(now)
		r.resume()
	}
	return rows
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

func alertKeyOf(row agent.Agent) (alertKey, bool) {
	// The outcome of an agent that another runs directly goes to that parent. A prompt in its own terminal is still the person's.
	nested := row.Parent != "" && !row.Owned && row.State != agent.Waiting
	if nested || row.Place.Kind == agent.PlaceHeadless || !row.Outstanding() || row.Local.Looked {
		return alertKey{}, false
	}
	switch row.State {
	case agent.Waiting:
		return alertKey{kind: kindWait, waitID: cmp.Or(row.Local.AlertKey, row.WaitID)}, true
	case agent.Failed:
		return alertKey{kind: kindFailure, finished: row.Local.Finished.UnixMilli()}, true
	case agent.Done:
		return alertKey{kind: kindFinish, finished: row.Local.Finished.UnixMilli()}, true
	}
	return alertKey{}, false
}

// announce marks the needs that the person is told of now, and returns their agents.
func (r *rules) announce(rows []agent.Agent, now time.Time) (fresh []agent.ID) {
	// The backlog goes out in one piece, though the answers about focus come one by one.
	unsettled := slices.ContainsFunc(rows, func(row agent.Agent) bool {
		return r.needs[row.ID].backlog && row.Local.Focus == agent.FocusPending
	})
	var recentWaits []*need
	for _, row := range rows {
		n := r.needs[row.ID]
		// The answer came too late to hold the alert back, so it is taken back and held now.
		if row.Local.Focus == agent.FocusAllAlong && !n.inherited {
			n.announced = time.Time{}
		}
		held := row.Local.Focus != agent.FocusAway || n.backlog && unsettled
		if n.announced.IsZero() && !held && r.worthTelling(row, n) && !r.awaitsDetail(row, n, now) {
			n.announced = now
			n.summarised = n.backlog
			fresh = append(fresh, row.ID)
		}
		if n.kind == kindWait && !n.backlog && now.Sub(n.announced) < burstWindow {
			recentWaits = append(recentWaits, n)
		}
	}
	if len(recentWaits) > burstSize {
		for _, n := range recentWaits {
			n.summarised = true
		}
	}
	return fresh
}

func (r *rules) awaitsDetail(row agent.Agent, n *need, now time.Time) bool {
	until := n.began.Add(detailGrace)
	if row.Detail != "" || !now.Before(until) {
		return false
	}
	r.due = agent.Earliest(r.due, until)
	return true
}

func (r *rules) worthTelling(row agent.Agent, n *need) bool {
	finished := row.Local.Finished
	switch {
	case n.kind == kindWait, n.kind == kindFinish && n.awaited && !n.backlog:
		return true
	case n.backlog, !finished.IsZero() && finished.Before(r.started):
		// Old work also turns up later, in a config folder that has just been found.
		return false
	case n.kind == kindFailure:
		return row.Local.Job == nil && !row.Local.Remote.Dormant || row.PID != 0
	default:
		return row.Local.Worked >= longTurn
	}
}

const (
	summaryTag  tag = "waiting"
	finishedTag tag = "finished"
	// failuresTag holds the errors past those that have an alert of their own.
	failuresTag tag = "failures"

	mostFailureAlerts = 3
)

// group is the rows that share one alert.
type group struct {
	tag  tag
	kind kind
	rows []agent.Agent
}

func (r *rules) gather(rows []agent.Agent) []group {
	var groups []group
	var failures []tag
	for _, row := range rows {
		n := r.needs[row.ID]
		if n.announced.IsZero() || n.inherited {
			continue
		}
		t := n.tag(row)
		if n.kind == kindFailure && !slices.Contains(failures, t) {
			if len(failures) < mostFailureAlerts {
				failures = append(failures, t)
			} else {
				t = failuresTag
			}
		}
		i := slices.IndexFunc(groups, func(g group) bool { return g.tag == t })
		if i < 0 {
			i = len(groups)
			groups = append(groups, group{tag: t, kind: n.kind})
		}
		groups[i].rows = append(groups[i].rows, row)
	}
	return groups
}

func (n *need) tag(row agent.Agent) tag {
	switch {
	case n.kind == kindFinish:
		return finishedTag
	case n.kind == kindFailure:
		return digestTag("failed", row.Detail)
	case n.summarised:
		return summaryTag
	default:
		return tag("wait-" + row.ID)
	}
}

// digestTag is the same for the same text, and holds none of it.
func digestTag(prefix, text string) tag {
	return tag(prefix + "-" + string(agent.NewID(text)))
}

// longestTimer bounds a timer, which stands still while the machine sleeps.
const longestTimer = time.Minute

// rewound keeps perch's start in the past when the clock is set back, or all that happens next would count as old.
func rewound(started, now time.Time) time.Time {
	now = now.Round(0)
	if now.Before(started) {
		return now.Add(-longestTimer)
	}
	return started
}

func (r *rules) paused(s agent.Snapshot, now time.Time) bool {
	return s.Paused || r.settings.Quiet.Cover(now)
}

// reminderDue is zero for a need that gets no reminder, or has had it.
func (r *rules) reminderDue(n *need) time.Time {
	if r.settings.Remind == 0 || n.kind != kindWait || n.announced.IsZero() || n.reminded {
		return time.Time{}
	}
	return n.announced.Round(0).Add(r.settings.Remind)
}

// remind returns the agents whose wait is told again now. A reminder waits while the person is looking.
func (r *rules) remind(rows []agent.Agent, now time.Time) (again []agent.ID) {
	for _, row := range rows {
		n := r.needs[row.ID]
		if due := r.reminderDue(n); !due.IsZero() && !now.Before(due) && row.Local.Focus == agent.FocusAway {
			n.reminded = true
			n.inherited = false
			again = append(again, row.ID)
		}
	}
	return again
}

// setAlarm brings the next step forward to a reminder, the end of unknownGrace or an edge of the quiet hours, if there is anything to tell.
func (r *rules) setAlarm(now time.Time) {
	for _, n := range r.needs {
		for _, due := range []time.Time{r.reminderDue(n), n.unknownAt.Add(unknownGrace), r.settings.Quiet.Next(now)} {
			if due.After(now) && (r.due.IsZero() || due.Before(r.due)) {
				r.due = now.Add(min(due.Sub(now), longestTimer))
			}
		}
	}
}

// inherit brings back, with no sound, the alerts that the perch before this one withdrew as it made way.
func (r *rules) inherit(now time.Time) {
	var waits []*need
	for _, row := range r.fromHandover.Agents {
		key, alerts := alertKeyOf(row)
		n := r.needs[row.ID]
		if n == nil || !alerts || n.alertKey != key || row.Local.Focus != agent.FocusAway {
			continue
		}
		switch {
		case key.kind == kindWait:
			n.announced = now
			due := row.Since.Add(r.settings.Remind)
			n.reminded = r.settings.Remind > 0 && due.Before(now)
			waits = append(waits, n)
		case key.kind == kindFailure && row.PID != 0:
			n.announced = now
		}
	}
	for _, n := range waits {
		n.summarised = len(waits) > burstSize
	}
	r.fromHandover = agent.Snapshot{}
}

// resume takes up the needs that a killed perch had told of, and that still stand.
func (r *rules) resume() {
	for id, told := range r.fromCrash {
		if n := r.needs[id]; n != nil && n.alertKey == (alertKey{kind: told.Kind, waitID: told.WaitID, finished: told.Finished}) {
			n.announced = told.Announced
			n.summarised = told.Summarised
			n.reminded = told.Reminded
			n.inherited = told.Inherited
		}
	}
	r.fromCrash = nil
}
