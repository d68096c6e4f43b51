package notify

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"perch/core/agent"
	"perch/core/store/config"
)

const (
	// Alerts closer together than this share one sound.
	soundGap = 2 * time.Second
	// longestTimer bounds a timer, which stands still while the machine sleeps.
	longestTimer = time.Minute
)

// rules turns snapshots into changes to what is on screen.
type rules struct {
	settings config.Notify
	// fromHandover is the last list of the perch that this one took over from.
	fromHandover agent.Snapshot
	// fromCrash is what a perch that was killed had told of.
	fromCrash map[agent.ID]toldNeed
	memory    memory
	started   time.Time
	sounds    *rate.Limiter
	// due is when to step again though no snapshot has come, and zero for never.
	due   time.Time
	needs map[agent.ID]*need
	shown map[tag]alert
	// pending holds the agents that were pending and have had no outcome since, each with when it turned idle, if it is.
	pending map[agent.ID]time.Time
	// snoozed holds the agents that are, each with when its state began.
	snoozed  map[agent.ID]time.Time
	presence presence
}

func newRules(told agent.Snapshot) *rules {
	return &rules{fromHandover: told, memory: newMemory(), sounds: rate.NewLimiter(rate.Every(soundGap), 1)}
}

// step takes the next snapshot. Snapshots may be skipped.
func (r *rules) step(s agent.Snapshot, now time.Time) (posts []post, withdrawn []tag) {
	r.due = time.Time{}
	r.presence.wanted = false
	needs := r.track(s, now)
	r.memory.prune(s, r.needs, now)
	var notices []post
	if r.paused(s, now) {
		needs = nil
		r.presence = presence{}
	} else {
		r.announce(needs, now)
		notices = r.notices(s, now)
	}
	r.followAbsence(needs, now)
	r.remind(needs, now)
	if len(r.needs) > 0 || len(s.Agents) > 0 && r.paused(s, now) {
		r.wakeAt(r.settings.Quiet.Next(now), now)
	}

	wanted := map[tag]alert{}
	for _, g := range gather(needs) {
		a := g.alert()
		wanted[a.tag] = a
		before, showing := r.shown[a.tag]
		sound, joined := r.soundOf(g)
		// Nobody reads a locked screen, and on Windows each piece of news would add to the pile.
		if a.tag == awayTag && r.presence.locked && showing && before.lasting() == a.lasting() {
			joined = false
		}
		if joined {
			posts = append(posts, r.news(a, sound, now))
		} else if a != before {
			posts = append(posts, post{alert: a, news: !showing})
		}
	}
	for _, n := range needs {
		n.fresh = false
	}
	for _, t := range slices.Sorted(maps.Keys(r.shown)) {
		if _, ok := wanted[t]; !ok {
			withdrawn = append(withdrawn, t)
		}
	}
	r.shown = wanted
	return append(posts, notices...), withdrawn
}

// soundOf goes by the most urgent need that is news, and reports whether any is.
func (r *rules) soundOf(g group) (config.Sound, bool) {
	i := slices.IndexFunc(g.needs, func(n *need) bool { return n.fresh })
	switch {
	case i < 0:
		return config.NoSound, false
	case g.tag == reminderTag:
		return r.settings.SoundOf(config.AlertReminder), true
	}
	return r.settings.SoundOf(kinds[g.needs[i].Kind].sound), true
}

func (r *rules) news(a alert, sound config.Sound, now time.Time) post {
	if sound != config.NoSound && !r.sounds.AllowN(now, 1) {
		sound = config.NoSound
	}
	return post{alert: a, news: true, sound: sound}
}

func (r *rules) paused(s agent.Snapshot, now time.Time) bool {
	return s.Paused || r.settings.Quiet.Cover(now)
}

// wakeAt brings the next step forward to a time, if that lies ahead.
func (r *rules) wakeAt(due, now time.Time) {
	if due.After(now) {
		r.due = agent.Earliest(r.due, now.Add(min(due.Sub(now), longestTimer)))
	}
}

// rewound keeps perch's start in the past when the clock is set back, or all that happens next would count as old.
func rewound(started, now time.Time) time.Time {
	now = now.Round(0)
	if now.Before(started) {
		return now.Add(-longestTimer)
	}
	return started
}
