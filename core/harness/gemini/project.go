package gemini

import (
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
	members []*session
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
	if p.Watch(chats, typed) || stale || slices.ContainsFunc(pj.blank, func(path string) bool { return p.Changed[path] }) {
		pj.pair(pj.list(chats, sessions[0].Started), typed)
		for _, s := range sessions {
			s.folderUsedAt = p.Now
		}
	}
	p.Watch(pj.blank...)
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
}

// firstIDs returns the id that each session began with, or "". A file goes to the one session that was starting when it was made.
func firstIDs(sessions []*session, chats []chatFile) []string {
	ids := make([]string, len(sessions))
	for i, s := range sessions {
		ids[i] = s.givenID()
		s.doubtful = false
	}
	for _, f := range chats {
		var starting []int
		for i, s := range sessions {
			if age := f.StartTime.Sub(s.Started); ids[i] == "" && !s.doubtful && age > 0 && age < harness.StartGrace {
				starting = append(starting, i)
			}
		}
		switch {
		case slices.Contains(ids, f.SessionID):
		case len(starting) == 1:
			ids[starting[0]] = f.SessionID
		default:
			for _, i := range starting {
				sessions[i].doubtful = true
			}
		}
	}
	return ids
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
	if s.givenID() != "" || first == s.first && !s.contested {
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
