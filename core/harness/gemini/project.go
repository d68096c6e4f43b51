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
	// longestStart is how long after its process a session's first file may be made.
	longestStart = 2 * time.Minute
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
		pj.dir, stale = pj.find(registry), true
	}
	if pj.members = sessions; pj.dir == "" {
		p.Paths = append(p.Paths, registry)
		return
	}
	chats, typed := filepath.Join(pj.dir, "chats"), filepath.Join(pj.dir, "logs.json")
	p.Paths = append(p.Paths, chats, typed)
	if stale || p.Changed[chats] || p.Changed[typed] || slices.ContainsFunc(pj.blank, func(path string) bool { return p.Changed[path] }) {
		pj.pair(pj.list(chats, sessions[0].Started), typed)
		for _, s := range sessions {
			s.stirredAt = p.Now
		}
	}
	p.Paths = append(p.Paths, pj.blank...)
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
			eachAtStart(f.path, 4<<10, func(line []byte) {
				if f.SessionID == "" {
					_ = harness.Decode(line, &f.header)
				}
			})
		}
		if headers[entry.Name()] = f.header; f.SessionID != "" {
			found = append(found, f)
		} else {
			pj.blank = append(pj.blank, f.path)
		}
	}
	pj.headers = headers
	slices.SortFunc(found, func(a, b chatFile) int { return a.StartTime.Compare(b.StartTime) })
	return found
}
