package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

const (
	idLength = 36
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
	// made is in its id, and locked is the time of its lock. LoadedAt is the same, but for a rollback. Opened is when it was last loaded or shown.
	made, locked, loadedAt, opened time.Time
	loaded                         bool
	holder                         *process
	// unmoved holds the terminals that were silent or at work as it was opened, and so did not open it.
	unmoved []*process
	// abandoned is set when a terminal that showed it has ended since it was opened.
	abandoned bool
	// runners holds the terminals that may have begun the work that was asked for at runnersOf.
	runners   []*process
	runnersOf time.Time
	// helpedUntil is when the last of its subagents came to rest.
	helpedUntil time.Time
	// served has no status unless the server has told of it. StatusAt is when perch learnt of that.
	served   served
	statusAt time.Time
	log      *harness.Log[*rollout]

	// outlived is set once it has gone on working with no terminal, and last is its verdict as such.
	outlived bool
	last     harness.Verdict
	// inEditor is its last verdict as an editor's.
	inEditor harness.Verdict
}

// isThreadID takes a UUID. An id names a file and is an argument, so it must be nothing else.
func isThreadID(id string) bool {
	return len(id) == idLength && id[0] != '-' && strings.Count(id, "-") == 4 && strings.Trim(id, "0123456789abcdef-") == ""
}

// timeInID reads a UUID of version 7.
func timeInID(id string) time.Time {
	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time.UnixMilli(millis)
}

func newThread(h *home, id string) *thread {
	stamp := filepath.Join(h.dir, "tui-thread-reference-capabilities", id)
	return &thread{home: h, id: id, made: timeInID(id), stamp: stamp, log: harness.NewLog("", newRollout)}
}

// date takes in the times of its lock and its stamp.
func (t *thread) date(locked time.Time) {
	if !locked.Equal(t.locked) {
		t.locked = locked
		t.seekRollout()
	}
	info, err := os.Stat(t.stamp)
	t.shown = err == nil
	switch rolledBack := locked.Sub(revisedAt(t.log.Path)).Abs() < firstShownWithin; {
	case !rolledBack || !t.shown:
		t.loadedAt = locked
	case t.loadedAt.IsZero():
		t.loadedAt = info.ModTime()
	}
	opened := t.loadedAt
	if t.shown && info.ModTime().After(opened) {
		opened = info.ModTime()
	}
	if !opened.Equal(t.opened) {
		t.opened = opened
		t.abandoned = false
		t.unmoved = harness.Without(t.home.processes, func(pr *process) bool { return !proc.SilentSince(pr.TTY, opened.Add(-harness.ClockSlack)) })
	}
}

func startedBy(pr *process, then time.Time) bool { return then.After(pr.Started.Add(-startSlack)) }

func (t *thread) openedSince(start time.Time) bool { return t.opened.After(start.Add(-startSlack)) }

// reopened reports whether a terminal took it up when it already had a past.
func (t *thread) reopened() bool { return t.opened.Sub(t.made) > firstShownWithin }

// reopenedElsewhere reports whether its last opening was by another terminal than this, which was told to resume it.
func (t *thread) reopenedElsewhere(than *process) bool {
	return t.home.has(func(pr *process) bool {
		return pr != than && pr.Started.After(than.Started) && resumedThread(pr.Args) == t.id && startedBy(than, t.loadedAt)
	})
}

func (t *thread) cwd() string { return cmp.Or(t.served.cwd, t.log.Records.cwd, t.log.Opening.cwd) }

// isChild reports whether it is a subagent or a side conversation, which have no row of their own.
func (t *thread) isChild() bool {
	return t.served.parent != "" || t.log.Opening.subagent || t.log.Opening.side
}

// isBlank reports whether nothing has been said in it.
func (t *thread) isBlank() bool { return t.log.Path == "" && !t.busy() }

// ofEditor reports whether a client other than Codex's own commands made it, and no terminal has shown it.
func (t *thread) ofEditor() bool {
	return !t.shown && !slices.Contains([]string{"", "codex-tui", "codex_exec", "codex_cli_rs"}, t.log.Opening.originator)
}

// children returns its loaded subagents and side conversations, at any depth.
func (t *thread) children() []*thread {
	return harness.Without(t.home.childThreads, func(child *thread) bool { return !child.descendsFrom(t) })
}

// withSides returns it and its side conversations, any of which its terminal may have in front.
func (t *thread) withSides() []*thread {
	return append(harness.Without(t.children(), func(child *thread) bool { return !child.log.Opening.side }), t)
}

// goesOn reports whether it, or any of its children, is in a turn.
func (t *thread) goesOn() bool { return t.busy() || slices.ContainsFunc(t.children(), (*thread).busy) }

// descendsFrom reports whether it is a child of that thread, at any depth.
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
	alive := t.loadedAt
	if t.holder != nil {
		alive = t.holder.Started
		// A resume may add records to that turn, and may come within the slack. It takes the lock before any turn of its own.
		if began := t.log.Records.Began; slices.Contains(t.holder.Argv, t.id) && !began.IsZero() && began.Before(t.loadedAt) {
			return false
		}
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
	t.log.Records.Report(s)
	s.Local.Version = cmp.Or(s.Local.Version, t.log.Opening.version)
	s.Why = fmt.Sprintf("its server says %.40s; %s", cmp.Or(t.served.status, "nothing"), t.log.Records.Why())
}

// rowName is for a row that is the thread's, where others may share its process.
func (t *thread) rowName(s harness.Sighting) string { return s.Folder() + "-" + t.id[len(t.id)-4:] }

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

// seekRollout finds the file of a thread with a past. A rollback begins a new one, in the folder of its own day, and renews the lock.
func (t *thread) seekRollout() {
	if t.log.Path == "" && t.locked.Sub(t.made) < time.Second {
		return
	}
	paths := rolloutsNamed(t.home.dir, t.id)
	if len(paths) == 0 {
		return
	}
	latest := slices.MaxFunc(paths, func(a, b string) int { return revisedAt(a).Compare(revisedAt(b)) })
	if latest != t.log.Path {
		t.log = harness.NewLog(latest, newRollout)
	}
}

// findRollout looks in the folders of the days on which the thread may have been made, whatever the time zone.
// No file exists before the first prompt, so it has the nearest folders watched.
func (t *thread) findRollout(p *harness.Pass) string {
	if _, err := os.Stat(t.served.path); err == nil {
		return t.served.path
	}
	for _, day := range daysOf(t.made) {
		dir := filepath.Join(t.home.dir, "sessions", filepath.FromSlash(day))
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), t.id+rolloutSuffix) {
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
