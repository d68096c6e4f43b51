package gemini

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	// longestClear is how long after /clear the next may be.
	longestClear = 10 * time.Second
	// together is how close the first files are of sessions that started at about the same time.
	together = 3 * time.Second
	// clockSlack allows for a process's start time, which the system rounds.
	clockSlack = time.Second
	listLimit  = 32 << 20
)

// project is the chats of one working folder under one home. Nothing in them names a process,
// so sessions and files are paired by time, and by the commands that were typed.
type project struct {
	home, cwd string
	// dir is empty until Gemini CLI has given the folder one.
	dir     string
	headers map[string]header
	// blank holds the chats that were found before their first line was written.
	blank []string
	// members is the sessions as they were last paired.
	members  []*session
	pairedAt time.Time
	// inTerminals holds the ids of the chats that are known to be no editor's, and inEditors the paths of those that may be one's.
	inTerminals map[string]bool
	inEditors   []string
}

type header struct {
	SessionID string    `json:"sessionId"`
	StartTime time.Time `json:"startTime"`
}

type chatFile struct {
	header
	path     string
	modified time.Time
}

// refresh gives each session its chat, where that can be told. They are in the order of their start.
func (pj *project) refresh(p *harness.Pass, sessions []*session) {
	registry := filepath.Join(pj.home, "projects.json")
	stale := !slices.Equal(pj.members, sessions)
	if pj.dir == "" && (stale || p.Changed[registry]) {
		pj.dir = pj.find(registry)
		stale = true
	}
	pj.members = sessions
	if pj.dir == "" {
		p.Watch(registry)
		return
	}
	chats := filepath.Join(pj.dir, "chats")
	typed := filepath.Join(pj.dir, "logs.json")
	// A resume changes an old file, and not the folder.
	resuming := func(s *session) bool {
		return s.chatID == "" && s.Args.Has("--resume -r") && p.Within(harness.StartGrace, s.Started)
	}
	if slices.ContainsFunc(sessions, resuming) {
		stale = stale || !p.Within(lookPace, pj.pairedAt)
		p.AgainBy(p.Now.Add(lookPace))
	}
	if p.Watch(chats, typed) || stale || slices.ContainsFunc(slices.Concat(pj.blank, pj.inEditors), func(path string) bool { return p.Changed[path] }) {
		pj.pair(pj.list(chats, sessions[0].Started), typed)
		pj.pairedAt = p.Now
		for _, s := range sessions {
			s.folderUsedAt = p.Now
		}
	}
	p.Watch(pj.blank...)
	p.Watch(pj.inEditors...)
}

func (pj *project) find(registry string) string {
	var known struct{ Projects map[string]string }
	content, _ := files.Read(registry, listLimit)
	_ = json.Unmarshal(content, &known) // it is read again when it changes
	key := pj.cwd
	if runtime.GOOS == "windows" {
		key = strings.ToLower(key)
	}
	if slug := known.Projects[key]; filepath.IsLocal(slug) {
		return filepath.Join(pj.home, "tmp", slug)
	}
	return ""
}

// list returns the chats written to since then, in the order that they were made.
func (pj *project) list(dir string, since time.Time) (found []chatFile) {
	entries, _ := os.ReadDir(dir)
	headers := map[string]header{}
	pj.blank = nil
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || filepath.Ext(entry.Name()) != ".jsonl" || info.ModTime().Before(since.Add(-clockSlack)) {
			continue
		}
		f := chatFile{header: pj.headers[entry.Name()], path: filepath.Join(dir, entry.Name()), modified: info.ModTime()}
		if f.SessionID == "" {
			harness.EachAtStart(f.path, 4<<10, func(line []byte) {
				if f.SessionID == "" {
					_ = harness.Decode(line, &f.header)
				}
			})
		}
		headers[entry.Name()] = f.header
		if f.SessionID != "" {
			found = append(found, f)
		} else {
			pj.blank = append(pj.blank, f.path)
		}
	}
	pj.headers = headers
	slices.SortFunc(found, func(a, b chatFile) int { return a.StartTime.Compare(b.StartTime) })
	return found
}

func (pj *project) pair(chats []chatFile, typedPath string) {
	firsts := firstIDs(pj.members, chats)
	others := harness.Without(chats, func(f chatFile) bool { return slices.Contains(firsts, f.SessionID) })
	var commands []command
	if len(others) > 0 {
		commands = readCommands(typedPath)
	}
	for i, s := range pj.members {
		if s.App {
			continue
		}
		if s.hasRival(firsts[i], chats, others, commands) {
			firsts[i] = ""
			s.doubtful = true
		}
		s.first = firsts[i]
		s.contested = s.contested || s.doubtful
		id := currentID(firsts[i], s.Started, commands, others)
		s.doubtful = s.doubtful || id == "" && firsts[i] != ""
		// A resumed session leaves an empty file with its id beside the one that it goes on writing.
		var own chatFile
		for _, f := range chats {
			if f.SessionID == id && (own.path == "" || f.StartTime.Before(own.StartTime)) {
				own = f
			}
		}
		s.follow(own)
	}
	pj.pairEditors(others, commands)
	for _, s := range pj.members {
		s.twins = harness.Without(pj.members, func(other *session) bool { return other == s || s.chatID == "" || other.chatID != s.chatID })
	}
}

// firstIDs returns the id that each session began with, or "". A file goes to the one session that was starting when it was made.
func firstIDs(sessions []*session, chats []chatFile) []string {
	ids := make([]string, len(sessions))
	for i, s := range sessions {
		ids[i] = cmp.Or(s.givenID(), s.resumedID(chats))
		s.doubtful = false
	}
	// Several sessions can have one id, if some have resumed it.
	hasFile := make([]bool, len(sessions))
	for _, f := range chats {
		var starting, named []int
		for i, s := range sessions {
			switch age := f.StartTime.Sub(s.Started); {
			case hasFile[i] || age <= 0 || age >= harness.StartGrace:
			case ids[i] == f.SessionID:
				named = append(named, i)
			case ids[i] == "" && !s.doubtful:
				starting = append(starting, i)
			}
		}
		switch {
		case len(named) > 0:
			hasFile[named[0]] = true
		case len(starting) == 1:
			ids[starting[0]] = f.SessionID
			hasFile[starting[0]] = true
		case !slices.Contains(ids, f.SessionID):
			for _, i := range starting {
				sessions[i].doubtful = true
			}
		}
	}
	return ids
}

// resumedID returns the chat that --resume took when it was given no id. 0.72 makes no file then, and marks the old one.
func (s *session) resumedID(chats []chatFile) string {
	if s.resumed != "" || s.givenID() != "" || !s.Args.Has("--resume -r") {
		return s.resumed
	}
	var fits []string
	for _, f := range chats {
		if f.StartTime.After(s.Started) || f.modified.Before(s.Started) {
			continue
		}
		if slices.ContainsFunc(f.resumes(), func(at time.Time) bool { return at.After(s.Started) && at.Sub(s.Started) < harness.StartGrace }) {
			fits = append(fits, f.SessionID)
		}
	}
	if len(fits) == 1 {
		s.resumed = fits[0]
	}
	return s.resumed
}

// resumes returns when the chat was resumed. The mark has no time, so it takes that of the next update.
func (f chatFile) resumes() (times []time.Time) {
	marked := false
	tail := files.Tail{Path: f.path}
	// A file that cannot be read has no marks.
	_ = tail.Read(listLimit, func() {}, func(line []byte) {
		var patch struct {
			Set struct{ LastUpdated time.Time } `json:"$set"`
		}
		switch {
		case bytes.HasPrefix(line, []byte(`{"$set":{"sessionId"`)):
			marked = true
		case marked && harness.Decode(line, &patch) == nil && !patch.Set.LastUpdated.IsZero():
			times = append(times, patch.Set.LastUpdated)
			marked = false
		}
	})
	if marked {
		times = append(times, f.modified)
	}
	return times
}

// command is a line that was typed. Its SessionID stays the one that its process began with.
type command struct {
	SessionID string    `json:"sessionId"`
	Message   string    `json:"message"`
	At        time.Time `json:"timestamp"`
}

// made reports whether it can have begun that chat.
func (c command) made(f chatFile) bool {
	word, _, _ := strings.Cut(c.Message, " ")
	after := f.StartTime.Sub(c.At)
	return (word == "/clear" || word == "/new") && after >= 0 && after < longestClear
}

func readCommands(path string) (commands []command) {
	content, _ := files.Read(path, listLimit)
	_ = harness.Decode(content, &commands) // it is read again when it changes
	return commands
}

// currentID follows a session through /clear and /resume. It is "" where two chats would fit.
func currentID(first string, started time.Time, commands []command, others []chatFile) string {
	for _, c := range slices.Backward(commands) {
		if first == "" || c.At.Before(started) {
			break
		}
		var fits []string
		word, _, _ := strings.Cut(c.Message, " ")
		for _, f := range others {
			resumed := (word == "/resume" || word == "/chat") && f.StartTime.Before(c.At) && f.modified.After(c.At)
			if c.SessionID == first && (c.made(f) || resumed) {
				fits = append(fits, f.SessionID)
			}
		}
		if len(fits) == 1 {
			return fits[0]
		}
		if len(fits) > 1 {
			return ""
		}
	}
	return first
}

// hasRival reports whether the chat that a session seems to have begun with may be that of one which has since ended:
// another was made just after it, and no running session or typed command accounts for that.
func (s *session) hasRival(first string, chats, others []chatFile, commands []command) bool {
	if s.givenID() != "" || s.resumed != "" || first == s.first && !s.contested {
		return false
	}
	at := slices.IndexFunc(chats, func(f chatFile) bool { return f.SessionID == first && f.StartTime.After(s.Started) })
	if at < 0 {
		return false
	}
	// A chat that came a whole start later is that of a session launched since.
	window := min(together, chats[at].StartTime.Sub(s.Started)+clockSlack)
	if s.contested {
		window = harness.StartGrace
	}
	return slices.ContainsFunc(others, func(f chatFile) bool {
		gap := f.StartTime.Sub(chats[at].StartTime)
		return gap >= 0 && gap < window && !slices.ContainsFunc(commands, func(c command) bool { return c.made(f) })
	})
}
