package pi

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
	"perch/core/harness"
	"perch/core/sys/proc"
)

// startupTime is how long after its start a process may make its first session.
const startupTime = 20 * time.Second

// home follows the processes of one config folder. No file names its process, so each is paired with one by what can be seen.
type home struct {
	dir      string
	sessions []*session
	// folders is by the path of each.
	folders map[string]*folder
}

type session struct {
	harness.Process
	// folder holds its session files.
	folder string
	log    *harness.Log[*conversation]
	// doubt is set while a file that has no owner could be its own.
	doubt bool
	// resumed is the file from before its start that its screen has shown.
	resumed *file
}

// folder holds, by path, the files that have been written since the first of its processes started, and the last one before.
type folder struct{ files map[string]*file }

type file struct {
	*harness.Log[*conversation]
	owner *session
	// lastTurn is when the latest turn began that its owner was chosen for.
	lastTurn time.Time
	// closed is the time of its last record when its owner left it for a new session.
	closed time.Time
}

func newHome(dir string) harness.Home { return &home{dir: dir} }

// Observe implements harness.Home.
func (h *home) Observe(p *harness.Pass) (keep bool) {
	var ended []*session
	h.sessions, ended = harness.Track(p, h.sessions, func(pr harness.Process) *session { return h.newSession(p.Table, pr) })
	for _, s := range ended {
		// It ends a turn before it quits.
		if s.Verdict.State == agent.Working && s.log.Path != "" && !s.Headless {
			s.log.Touch()
			s.log.Follow(p)
			if s.log.Records.Stage == harness.MidTurn && !s.log.Records.isRetrying() {
				p.End(harness.ProcessID(s.Ref), harness.Vanished)
			}
		}
	}
	members := map[string][]*session{}
	for _, s := range h.sessions {
		if !s.Headless {
			s.Look(p, screenPace, time.Time{})
		}
		if !s.Contained {
			members[s.folder] = append(members[s.folder], s)
		}
	}
	known := h.folders
	h.folders = map[string]*folder{}
	for dir, sessions := range members {
		h.folders[dir] = cmp.Or(known[dir], &folder{})
		h.folders[dir].refresh(p, dir, sessions[0].Started)
		h.folders[dir].pair(sessions)
	}
	for _, s := range h.sessions {
		// With no terminal and no session, it may be another program of that name.
		if !s.Headless || s.log.Path != "" {
			p.Sightings = append(p.Sightings, s.sight(p))
		}
	}
	return false
}

func (h *home) newSession(table proc.Table, pr harness.Process) *session {
	const variable = "PI_CODING_AGENT_SESSION_DIR"
	env, _ := table.Env(pr.PID, variable) // the kit drops a process that hides its environment
	name := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(pr.Cwd, "/"))
	dir := cmp.Or(pr.Args.Value("--session-dir"), env[variable], filepath.Join(h.dir, "sessions", "--"+name+"--"))
	return &session{Process: pr, folder: pr.Abs(dir), log: harness.NewLog("", newConversation)}
}

func (f *folder) refresh(p *harness.Pass, dir string, since time.Time) {
	if p.Watch(dir) || f.files == nil {
		known := f.files
		f.files = map[string]*file{}
		entries, _ := os.ReadDir(dir) // there is none before the first message
		var found []fs.FileInfo
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && filepath.Ext(info.Name()) == ".jsonl" {
				found = append(found, info)
			}
		}
		slices.SortFunc(found, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
		for _, info := range found {
			path := filepath.Join(dir, info.Name())
			f.files[path] = cmp.Or(known[path], &file{Log: harness.NewLog(path, newConversation)})
			if info.ModTime().Before(since) {
				break
			}
		}
	}
	for _, file := range f.files {
		file.Follow(p)
	}
}

// pair gives each process the file that it wrote to last.
func (f *folder) pair(sessions []*session) {
	for _, s := range sessions {
		s.doubt = false
		s.log = harness.NewLog("", newConversation)
	}
	oldestFirst := slices.SortedFunc(maps.Values(f.files), func(a, b *file) int { return a.Opening.created.Compare(b.Opening.created) })
	for _, file := range oldestFirst {
		file.findOwner(sessions)
		if s := file.owner; s != nil && !file.Records.Touched.Before(s.log.Records.Touched) {
			s.log = file.Log
		}
	}
	for _, s := range sessions {
		s.followScreen(f.files[s.log.Path], oldestFirst)
	}
}

// followScreen covers what writes nothing before the next message: a resume, and /new. Current may be nil.
func (s *session) followScreen(current *file, all []*file) {
	const telling = 12 // letters, which are too many to be on a screen by chance
	for _, f := range all {
		if f.Records.Touched.Before(s.Started) && len(f.Records.lastWords) >= telling && s.shows(f.Records) {
			s.resumed = f
		}
	}
	if current == nil && s.resumed != nil && s.resumed.Records.Touched.Before(s.Started) {
		current = s.resumed
	}
	if current == nil {
		return
	}
	if s.Screen.At.After(current.Records.Touched.Add(drawDelay)) && newSession.MatchString(s.Screen.Text) {
		current.closed = current.Records.Touched
	}
	s.log = current.Log
	if !current.closed.IsZero() && current.closed.Equal(current.Records.Touched) {
		s.log = harness.NewLog("", newConversation)
	}
}

// findOwner keeps the owner for as long as that can have begun the latest turn. What an ended one left is nobody's.
func (f *file) findOwner(sessions []*session) {
	c := f.Records
	able := harness.Without(sessions, func(s *session) bool {
		return s.Started.After(c.Touched) || !s.Headless && proc.SilentSince(s.TTY, c.Began)
	})
	left := f.owner != nil && !slices.Contains(sessions, f.owner) && !c.Began.After(f.lastTurn)
	if left || slices.Contains(able, f.owner) {
		f.lastTurn = c.Began
		return
	}
	showing := harness.Without(able, func(s *session) bool { return !s.shows(c) })
	bornWith := harness.Without(able, func(s *session) bool {
		age := f.Opening.created.Sub(s.Started)
		return s.log.Path != "" || age < 0 || age > startupTime || len(showing) > 0 && !slices.Contains(showing, s)
	})
	f.owner = nil
	f.lastTurn = c.Began
	switch {
	case len(showing) == 1:
		f.owner = showing[0]
	case len(bornWith) == 1 && (bornWith[0].isBlind() || len(able) == 1):
		f.owner = bornWith[0]
	case len(able) == 1 && able[0].isBlind():
		f.owner = able[0]
	default:
		for _, s := range able {
			s.doubt = true
		}
	}
}

func (s *session) isBlind() bool { return s.Headless || !s.Screen.At.IsZero() && !s.Screen.Readable }

// shows reports whether the latest words of a conversation are on its screen.
func (s *session) shows(c *conversation) bool {
	return c.lastWords != "" && strings.Contains(letters(s.Screen.Text), c.lastWords)
}

// letters is text without all that wrapping and Markdown may change.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// ending is enough of a message to know it by on a screen.
func ending(message string) string {
	const enough = 60
	return strings.Clone(letters(message[max(len(message)-enough, 0):]))
}

func (s *session) sight(p *harness.Pass) harness.Sighting {
	row := s.Row()
	row.SessionID = s.log.Opening.id
	s.log.Describe(&row)
	s.Settle(p, s.judge(p)).ApplyTo(&row)
	return row
}
