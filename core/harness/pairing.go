package harness

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"perch/core/agent"
	"perch/core/sys/proc"
)

const (
	// firstSession is how long after its start a process may make its first session.
	firstSession = 20 * time.Second
	pairingPace  = time.Second
	// drawLag is how far a screen may trail a record.
	drawLag = 300 * time.Millisecond
	// tellingLetters are too many to be on a screen by chance.
	tellingLetters = 12
)

// RecentFiles returns the files in a folder that match a pattern and have been written since then, and so many earlier ones. The latest is first.
func RecentFiles(dir, pattern string, since time.Time, earlier int) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // a folder that is not there yet has none
	written := map[string]time.Time{}
	count := earlier
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		written[path] = info.ModTime()
		if !info.ModTime().Before(since) {
			count++
		}
	}
	paths = slices.SortedFunc(maps.Keys(written), func(a, b string) int { return written[b].Compare(written[a]) })
	return paths[:min(count, len(paths))]
}

// pairing gives a log to each process that no file names: by when each began, which terminal was drawn on, and what its screen shows.
type pairing struct{ candidates map[string]*candidate }

// candidate is a log that some process may have written.
type candidate struct {
	*Log[Decoder]
	// owner may have ended. LastTurn is when the latest turn began that it was chosen for.
	owner    *logSession
	lastTurn time.Time
	// doubtful holds those that may own it, while none is known to.
	doubtful []*logSession
}

func (c *candidate) fold() *Fold { return c.Records.Folded() }

func (c *candidate) created() time.Time { return c.Opening.Folded().Header.Created }

func (g *pairing) pair(p *Pass, sessions []*logSession, decode func(path string) Decoder) {
	seekers := Without(sessions, func(s *logSession) bool { return len(s.found.Among) == 0 })
	unnamed := g.follow(p, sessions, decode)
	before := map[*logSession]string{}
	for _, s := range seekers {
		before[s] = s.log.Path
		s.log = NewLog("", decode)
		if !s.Headless {
			s.Look(p, pairingPace, time.Time{})
		}
	}
	var doubtful []*logSession
	for _, c := range unnamed {
		c.doubtful = c.findOwner(p, seekers)
		doubtful = append(doubtful, c.doubtful...)
		s := c.owner
		if !slices.Contains(seekers, s) {
			continue
		}
		// In an editor, one conversation's prompt must not give way to another's work.
		waitsIn := func(path string) bool { return s.App && s.Verdict.State == agent.Waiting && path == before[s] }
		if waitsIn(c.Path) || !waitsIn(s.log.Path) && !c.fold().Touched.Before(s.log.Records.Folded().Touched) {
			s.log = c.Log
		}
	}
	for _, s := range seekers {
		if !s.hasLog() && slices.Contains(doubtful, s) {
			s.found.Doubt = "Several run in its folder, and nothing tells whose session is whose"
			if len(seekers) == 1 {
				s.found.Doubt = "Nothing tells whether the latest session in its folder is its own"
			}
		}
		s.findResumed(unnamed)
		if s.hasLog() && s.log.Records.Folded().Touched.Before(s.found.Cleared) {
			s.log = NewLog("", decode)
		}
	}
}

// follow reads the logs that no process is named for, and returns them, the oldest first.
func (g *pairing) follow(p *Pass, sessions []*logSession, decode func(path string) Decoder) (unnamed []*candidate) {
	known := g.candidates
	g.candidates = map[string]*candidate{}
	for _, s := range sessions {
		if s.found.Path != "" {
			g.candidates[s.found.Path] = &candidate{Log: s.log, owner: s, lastTurn: p.Now}
		}
	}
	for _, s := range sessions {
		for _, path := range s.found.Among {
			if g.candidates[path] != nil {
				continue
			}
			c := cmp.Or(known[path], &candidate{Log: NewLog(path, decode)})
			c.Follow(p)
			g.candidates[path] = c
			unnamed = append(unnamed, c)
		}
	}
	slices.SortStableFunc(unnamed, func(a, b *candidate) int { return a.created().Compare(b.created()) })
	return unnamed
}

// findOwner keeps the owner for as long as that can have begun the latest turn. What an ended one left is nobody's.
func (c *candidate) findOwner(p *Pass, seekers []*logSession) (doubtful []*logSession) {
	fold := c.fold()
	able := Without(seekers, func(s *logSession) bool {
		return !slices.Contains(s.found.Among, c.Path) || s.Started.After(fold.Touched) || !s.Headless && proc.SilentSince(s.TTY, fold.Began)
	})
	if c.owner != nil && !slices.Contains(seekers, c.owner) && !fold.Began.After(c.lastTurn) {
		return nil
	}
	c.lastTurn = fold.Began
	if slices.Contains(able, c.owner) {
		return nil
	}
	c.owner = nil
	bornWith := Without(able, func(s *logSession) bool {
		age := c.created().Sub(s.Started)
		return s.hasLog() || age < 0 || age > firstSession
	})
	if len(able) == 1 && len(bornWith) == 1 {
		c.owner = able[0]
		return nil
	}
	if !screensAreFresh(p, able, fold) {
		return c.doubtful
	}
	showing := Without(able, func(s *logSession) bool { return !s.shows(fold) })
	fitting := Without(able, func(s *logSession) bool { return s.lacks(fold) })
	if len(showing) > 0 {
		able = fitting
		bornWith = Without(bornWith, func(s *logSession) bool { return !slices.Contains(showing, s) })
	}
	switch {
	case len(showing) == 1:
		c.owner = showing[0]
	case len(bornWith) == 1 && slices.Contains(fitting, bornWith[0]):
		c.owner = bornWith[0]
	case len(able) == 1 && len(fitting) == 1:
		c.owner = able[0]
	default:
		// The words may have left the screen of the one that drew them.
		return Without(able, func(s *logSession) bool { return fold.Touched.Before(s.found.Cleared) })
	}
	return nil
}

// screensAreFresh reports whether each screen that could show the last words was read after they were drawn. It asks for those that were not.
func screensAreFresh(p *Pass, sessions []*logSession, f *Fold) bool {
	fresh := true
	for _, s := range sessions {
		if s.couldShow(f) && (p.Within(drawLag, f.Touched) || !s.Look(p, pairingPace, f.Touched.Add(drawLag))) {
			fresh = false
		}
	}
	return fresh
}

// findResumed is for a session that has had no message since it was resumed, and so no record.
func (s *logSession) findResumed(all []*candidate) {
	for _, c := range all {
		if c.fold().Touched.Before(s.Started) && s.shows(c.fold()) {
			s.resumed = c
		}
	}
	if !s.hasLog() && s.resumed != nil && s.resumed.fold().Touched.Before(s.Started) {
		s.log = s.resumed.Log
	}
}

// couldShow reports whether its screen would tell, were that conversation its own.
func (s *logSession) couldShow(f *Fold) bool {
	return f.lastWords != "" && !s.Headless && (s.Screen.At.IsZero() || s.Screen.Readable)
}

// lacks reports whether its screen speaks against that conversation. A few letters can do that, though they prove nothing for it.
func (s *logSession) lacks(f *Fold) bool {
	return s.couldShow(f) && !strings.Contains(squeezed(s.Screen.Text), f.lastWords)
}

func (s *logSession) shows(f *Fold) bool {
	return len(f.lastWords) >= tellingLetters && strings.Contains(squeezed(s.Screen.Text), f.lastWords)
}

// Drew is text that the program has put on its screen. The end of the latest that is long enough tells whose log this is.
func (f *Fold) Drew(text string) {
	const enough = 60
	words := squeezed(text[max(len(text)-enough, 0):])
	if len(words) >= min(tellingLetters, len(f.lastWords)) {
		f.lastWords = strings.Clone(words)
	}
}

// squeezed is text without all that wrapping and Markdown may change.
func squeezed(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}
