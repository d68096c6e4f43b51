package codex

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	// firstWindow nearly always holds the last turn; widestWindow bounds the search and the length of a line.
	firstWindow  = 256 << 10
	widestWindow = 4 << 20
	// openingSpell is how long after its making a thread is first shown.
	openingSpell = 3 * time.Second
)

// thread is one conversation.
type thread struct {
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

	rollout      files.Tail
	conversation conversation

	// outlived is set once it has gone on working with no terminal, and last is its verdict as such.
	outlived bool
	last     harness.Verdict
}

// isThreadID takes a UUID. An id names a file and is an argument, so it must be nothing else.
func isThreadID(id string) bool {
	return len(id) == 36 && id[0] != '-' && strings.Count(id, "-") == 4 && strings.Trim(id, "0123456789abcdef-") == ""
}

func newThread(homeDir, id string) *thread {
	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return &thread{id: id, made: time.UnixMilli(millis), stamp: filepath.Join(homeDir, "tui-thread-reference-capabilities", id)}
}

func (t *thread) date(locked time.Time) {
	info, err := os.Stat(t.stamp)
	if t.opened, t.shown = locked, err == nil; t.shown && info.ModTime().After(locked) {
		t.opened = info.ModTime()
	}
}

func (t *thread) openedSince(start time.Time) bool { return t.opened.After(start.Add(-startSlack)) }

// reopened reports whether a terminal took it up when it already had a past.
func (t *thread) reopened() bool { return t.opened.Sub(t.made) > openingSpell }

func (t *thread) cwd() string { return cmp.Or(t.served.cwd, t.conversation.cwd) }

func (t *thread) isSubagent() bool { return t.served.parent != "" || t.conversation.subagent }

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
	return t.conversation.ending == turnOpen && t.conversation.touchedAt.After(alive.Add(-startSlack))
}

func (t *thread) describe(s *harness.Sighting) {
	s.SessionID, s.Cwd, s.Title = t.id, cmp.Or(t.cwd(), s.Cwd), cmp.Or(t.name, t.conversation.firstPrompt)
	s.Local.Transcript = t.rollout.Path
	s.Local.Version = cmp.Or(s.Local.Version, t.conversation.version)
}

func (t *thread) refresh(p *pass, h *home) {
	due := h.stirred || h.served[t.id].status != t.served.status
	if h.served[t.id].status != t.served.status {
		t.statusAt = p.Now
	}
	t.served = h.served[t.id]
	if t.rollout.Path == "" {
		t.rollout.Path, due = t.findRollout(p, h.dir), true
	}
	if p.Paths = append(p.Paths, t.stamp); t.rollout.Path == "" {
		return
	}
	if p.Paths = append(p.Paths, t.rollout.Path); due || p.Changed[t.rollout.Path] {
		t.catchUp()
	}
}

// findRollout looks in the folders of the days on which the thread may have been made, whatever the time zone.
// No file exists before the first prompt, so it has the nearest folders watched.
func (t *thread) findRollout(p *pass, homeDir string) string {
	if _, err := os.Stat(t.served.path); err == nil {
		return t.served.path
	}
	const farthestZone = 14 * time.Hour
	for _, offset := range []time.Duration{0, -farthestZone, farthestZone} {
		dir := filepath.Join(homeDir, "sessions", filepath.FromSlash(t.made.UTC().Add(offset).Format("2006/01/02")))
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), t.id+".jsonl") {
				return filepath.Join(dir, entry.Name())
			}
		}
		for os.IsNotExist(err) && filepath.Dir(dir) != homeDir {
			dir = filepath.Dir(dir)
			_, err = os.Stat(dir)
		}
		p.Paths = append(p.Paths, dir)
	}
	return ""
}

// catchUp leaves the conversation as it was if the file cannot be read.
func (t *thread) catchUp() {
	c, restarted := &t.conversation, false
	restart := func() { *c, restarted = conversation{midway: t.rollout.Skipped}, true }
	if !t.rollout.Begun() && t.rollout.Read(firstWindow, restart, c.take) == nil && c.midway {
		t.rollout.Rewind()
	}
	if c.unreadable = t.rollout.Read(widestWindow, restart, c.take) != nil; !restarted || !t.rollout.Skipped {
		return
	}
	if file, _, err := files.Open(t.rollout.Path); err == nil {
		defer file.Close()
		var opening conversation
		_ = files.EachLine(io.NewSectionReader(file, 0, firstWindow), opening.take)
		c.firstPrompt, c.cwd, c.subagent = cmp.Or(opening.firstPrompt, c.firstPrompt), cmp.Or(c.cwd, opening.cwd), opening.subagent
		c.parent, c.version = opening.parent, opening.version
	}
}
