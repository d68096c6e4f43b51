package qwen

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"perch/core/harness"
)

// statusSuffix ends the name of the file, beside a chat, in which Qwen Code tells other tools whose session that is.
const statusSuffix = ".runtime.json"

var notInFolderName = regexp.MustCompile(`[^a-zA-Z0-9]`)

// home is the processes that use one config folder. A run is up to three, each of which starts the next.
type home struct{ sessions []*session }

type session struct {
	harness.Process
	status     status
	statusPath string
	log        *harness.Log[*chat]
	// chats is the folder that was last searched.
	chats string

	marksTitle bool
	shown      sign
	lastBusy   time.Time
	// worker is set on the first process of a run, which its row follows. It is the last that had a session.
	worker *session
}

type status struct {
	PID       int
	SessionID string `json:"session_id"`
	Version   string `json:"qwen_version"`
}

// Observe implements harness.Home.
func (h *home) Observe(p *harness.Pass) (keep bool) {
	var ended []*session
	h.sessions, ended = harness.Track(p, h.sessions, func(pr harness.Process) *session {
		return &session{Process: pr, log: harness.NewLog("", newChat)}
	})
	for _, s := range ended {
		if s.worker == nil {
			continue
		}
		if _, err := os.Stat(s.worker.registration()); err == nil {
			p.End(harness.ProcessID(s.Ref), harness.Vanished)
		}
	}
	workers := map[*session]*session{}
	for _, s := range h.sessions {
		if !s.Contained && !s.Headless {
			s.findChat(p)
			s.log.Follow(p)
		}
		// The newest does the work, unless it is only a tool between its fork and its exec.
		if leader := h.leaderOf(s); workers[leader] == nil || workers[leader].statusPath == "" {
			workers[leader] = s
		}
	}
	for _, leader := range h.sessions {
		if s := workers[leader]; s != nil {
			p.Sightings = append(p.Sightings, s.sight(p, leader))
		}
	}
	return false
}

func (h *home) leaderOf(s *session) *session {
	at := slices.IndexFunc(h.sessions, func(other *session) bool { return other.PID == s.Parent && other.Headless == s.Headless })
	if at < 0 {
		return s
	}
	return h.leaderOf(h.sessions[at])
}

// registration changes with the session, and goes at a clean end. It holds a token, so it is never opened.
func (s *session) registration() string {
	return filepath.Join(s.Home, "sessions", fmt.Sprint(s.OwnPID(), ".json"))
}

func (s *session) findChat(p *harness.Pass) {
	moved := p.Watch(s.registration())
	if moved || s.chats == "" {
		s.chats = s.chatsFolder(p)
		moved = true
	}
	if s.statusPath == "" {
		moved = p.Watch(s.chats) || moved
	} else if p.Watch(s.statusPath) {
		moved = true
	}
	if !moved {
		return
	}
	// A second process on the same session writes over the file. This one's session is still the same.
	if _, err := os.Stat(s.statusPath); err != nil {
		s.statusPath = ""
		p.Watch(s.chats)
	}
	entries, _ := os.ReadDir(s.chats) // there is none before the first run
	for _, entry := range entries {
		chat, isStatus := strings.CutSuffix(filepath.Join(s.chats, entry.Name()), statusSuffix)
		if !isStatus {
			continue
		}
		// One of an earlier process with the same pid is older than this one.
		if info, err := entry.Info(); err != nil || info.ModTime().Before(s.Started.Add(-harness.ClockSlack)) {
			continue
		}
		if found := harness.ReadJSON[status](chat + statusSuffix); found.PID == s.OwnPID() {
			s.status = found
			s.statusPath = chat + statusSuffix
			if s.log.Path != chat+".jsonl" {
				s.log = harness.NewLog(chat+".jsonl", newChat)
			}
		}
	}
}

func (s *session) chatsFolder(p *harness.Pass) string {
	const variable = "QWEN_RUNTIME_DIR"
	env, _ := p.Table.Env(s.PID, variable) // the kit drops a process that hides its environment
	cwd, _ := p.Table.Cwd(s.PID)
	s.Cwd = cmp.Or(cwd, s.Cwd)
	name := notInFolderName.ReplaceAllString(s.Cwd, "-")
	if runtime.GOOS == "windows" {
		name = strings.ToLower(name)
	}
	return filepath.Join(s.Abs(cmp.Or(env[variable], s.Home)), "projects", name, "chats")
}

func (s *session) sight(p *harness.Pass, leader *session) harness.Sighting {
	s.Version = s.status.Version
	if s.status.SessionID != "" {
		leader.worker = s
	}
	row := s.Row()
	row.ID = harness.ProcessID(leader.Ref)
	row.Name = harness.Nameless(s.Harness, s.Cwd, leader.PID)
	row.Started = leader.Started
	row.SessionID = s.status.SessionID
	s.log.Describe(&row)
	s.Settle(p, s.judge(p)).ApplyTo(&row)
	row.Why += "; its terminal " + string(s.shown)
	return row
}
