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
		doubtful = append(doubtful, c.findOwner(seekers)...)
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
func (c *candidate) findOwner(seekers []*logSession) (doubtful []*logSession) {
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
	showing := Without(able, func(s *logSession) bool { return !s.shows(fold) })
	blind := Without(able, func(s *logSession) bool { return s.couldShow(fold) })
	bornWith := Without(able, func(s *logSession) bool {
		age := c.created().Sub(s.Started)
		return s.hasLog() || age < 0 || age > firstSession || len(showing) > 0 && !slices.Contains(showing, s)
	})
	c.owner = nil
	switch {
	case len(showing) == 1:
		c.owner = showing[0]
	case len(bornWith) == 1 && (slices.Contains(blind, bornWith[0]) || len(able) == 1):
		c.owner = bornWith[0]
	case len(able) == 1 && len(blind) == 1:
		c.owner = able[0]
	default:
		return blind
	}
	return nil
}

// findResumed is for a session that has had no message since it was resumed, and so no record.
func (s *logSession) findResumed(all []*candidate) {
	for _, c := range all {
		if c.fold().Touched.Before(s.Started) && len(c.fold().lastWords) >= tellingLetters && s.shows(c.fold()) {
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

func (s *logSession) shows(f *Fold) bool {
	return f.lastWords != "" && strings.Contains(squeezed(s.Screen.Text), f.lastWords)
}

// Drew is text that the program has put on its screen. The end of the latest tells whose log this is.
func (f *Fold) Drew(text string) {
	const enough = 60
	f.lastWords = cmp.Or(strings.Clone(squeezed(text[max(len(text)-enough, 0):])), f.lastWords)
}

// squeezed is text without all that wrapping and Markdown may change.
func squeezed(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}
