package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	// startSlack is how far a process's start time may be off.
	startSlack = 1500 * time.Millisecond
	// firstShownWithin is how long after its making a thread is first shown.
	firstShownWithin = 3 * time.Second
)

// thread is one conversation.
type thread struct {
	home     *home
	id, name string
	// stamp is a file that a terminal writes each time that it opens the thread, and shown is set if there is one.
	stamp string
	shown bool
	// made is in its id. Opened is when it was last loaded or shown.
	made, opened time.Time
	loaded       bool
	holder       *process
	// served has no status unless the server has told of it. StatusAt is when perch learnt of that.
	served   served
	statusAt time.Time
	log      *harness.Log[*rollout]

	// outlived is set once it has gone on working with no terminal, and last is its verdict as such.
	outlived bool
	last     harness.Verdict
}

// isThreadID takes a UUID. An id names a file and is an argument, so it must be nothing else.
func isThreadID(id string) bool {
	return len(id) == 36 && id[0] != '-' && strings.Count(id, "-") == 4 && strings.Trim(id, "0123456789abcdef-") == ""
}

func newThread(h *home, id string) *thread {
	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	stamp := filepath.Join(h.dir, "tui-thread-reference-capabilities", id)
	return &thread{home: h, id: id, made: time.UnixMilli(millis), stamp: stamp, log: harness.NewLog("", newRollout)}
}

func (t *thread) date(locked time.Time) {
	info, err := os.Stat(t.stamp)
	t.opened = locked
	t.shown = err == nil
	if t.shown && info.ModTime().After(locked) {
		t.opened = info.ModTime()
	}
}

func (t *thread) openedSince(start time.Time) bool { return t.opened.After(start.Add(-startSlack)) }

// reopened reports whether a terminal took it up when it already had a past.
func (t *thread) reopened() bool { return t.opened.Sub(t.made) > firstShownWithin }

func (t *thread) cwd() string { return cmp.Or(t.served.cwd, t.log.Records.cwd, t.log.Opening.cwd) }

func (t *thread) isSubagent() bool { return t.served.parent != "" || t.log.Opening.subagent }

// descendsFrom reports whether it is a subagent of that thread, at any depth.
func (t *thread) descendsFrom(root *thread) bool {
	threads := t.home.threads
	for range len(threads) {
		t = threads[cmp.Or(t.served.parent, t.log.Opening.parent)]
		if t == nil || t == root {
			return t == root
		}
	}
	return false
}

// busy reports whether a turn is under way.
func (t *thread) busy() bool {
	if s := t.served.status; s != "" {
		return s == statusActive || s.waiting()
	}
	// A turn that began before its process did was cut off by a crash.
	alive := t.opened
	if t.holder != nil {
		alive = t.holder.Started
	}
	return t.log.Records.Stage == harness.MidTurn && t.log.Records.Touched.After(alive.Add(-startSlack))
}

// offersPlan reports whether a turn has ended in a plan since it was opened. The terminal then asks what to do, and nothing else says so.
func (t *thread) offersPlan() bool {
	r := t.log.Records
	return r.EndedIn(agent.Done) && r.plan != "" && r.Outcome.Since.After(t.opened) && !t.busy()
}

func (t *thread) describe(s *harness.Sighting) {
	s.SessionID = t.id
	s.Cwd = cmp.Or(t.cwd(), s.Cwd)
	s.Title = cmp.Or(t.name, t.log.FirstPrompt())
	s.Local.Transcript = t.log.Path
	s.Local.Version = cmp.Or(s.Local.Version, t.log.Opening.version)
	s.Why = fmt.Sprintf("its server says %.40s; %s", cmp.Or(t.served.status, "nothing"), t.log.Records.Why())
}

func (t *thread) refresh(p *harness.Pass) {
	t.name = cmp.Or(t.home.index.Records.names[t.id], t.name)
	latest := t.home.heard.threads[t.id]
	if latest.status != t.served.status {
		t.statusAt = p.Now
	}
	if latest.status != t.served.status || t.home.changed {
		t.log.Touch()
	}
	t.served = latest
	if t.log.Path == "" {
		t.log = harness.NewLog(t.findRollout(p), newRollout)
	}
	p.Watch(t.stamp)
	t.log.Follow(p)
}

// findRollout looks in the folders of the days on which the thread may have been made, whatever the time zone.
// No file exists before the first prompt, so it has the nearest folders watched.
func (t *thread) findRollout(p *harness.Pass) string {
	if _, err := os.Stat(t.served.path); err == nil {
		return t.served.path
	}
	const farthestZone = 14 * time.Hour
	for _, offset := range []time.Duration{0, -farthestZone, farthestZone} {
		dir := filepath.Join(t.home.dir, "sessions", filepath.FromSlash(t.made.UTC().Add(offset).Format("2006/01/02")))
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), t.id+".jsonl") {
				return filepath.Join(dir, entry.Name())
			}
		}
		for os.IsNotExist(err) && filepath.Dir(dir) != t.home.dir {
			dir = filepath.Dir(dir)
			_, err = os.Stat(dir)
		}
		p.Watch(dir)
	}
	return ""
}
