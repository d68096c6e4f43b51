package copilot

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/text"
)

const (
	// searchPause paces the search for files whose folders may not exist yet.
	searchPause    = 500 * time.Millisecond
	logWindow      = 16 << 20
	workspaceLimit = 1 << 20
)

var (
	registration = regexp.MustCompile(`^\S+ \[INFO\] (R|Unr)egistering foreground session: ([\w-]+)\s*$`)
	greeting     = regexp.MustCompile(`^\S+ \[INFO\] Starting Copilot CLI: ([\w.+-]{1,40})\s*$`)
)

// finder follows a process to the session that it has on screen. It can hold several.
type finder struct {
	*harness.Process
	log files.Tail
	// foreground is the session that the log last named, and dismissed is set once it has let go of it.
	foreground string
	dismissed  bool
	// locked holds the sessions that it has locked, for when the log names none.
	locked   []string
	searched time.Time
	found    harness.FoundLog
}

func newFinder(pr *harness.Process) harness.LogFinder { return &finder{Process: pr} }

func (f *finder) sessionsDir() string { return filepath.Join(f.Home, "session-state") }

func (f *finder) lockPath(session string) string {
	return filepath.Join(f.sessionsDir(), session, fmt.Sprintf("inuse.%d.lock", f.OwnPID()))
}

// Find implements harness.LogFinder.
func (f *finder) Find(p *harness.Pass) harness.FoundLog {
	if f.foreground == "" {
		f.search(p)
	}
	if f.log.Path != "" && p.Watch(f.log.Path) {
		f.readLog()
	}
	id := cmp.Or(f.foreground, f.found.SessionID)
	switch {
	case f.foreground == "" && len(f.locked) > 1:
		return harness.FoundLog{Doubt: "It has several sessions open, and no log says which is on screen"}
	case f.foreground == "" && len(f.locked) == 1:
		id = f.locked[0]
	case id == "":
		return harness.FoundLog{}
	}
	dir := filepath.Join(f.sessionsDir(), id)
	described := filepath.Join(dir, "workspace.yaml")
	changed := p.Watch(described) || p.Changed[dir]
	if id != f.found.SessionID {
		f.found = harness.FoundLog{SessionID: id, Path: filepath.Join(dir, "events.jsonl")}
		changed = true
	}
	if changed {
		describe(&f.found, described)
	}
	return f.found
}

// search looks for the log and the locks. Those of an earlier process with the same pid are older than this one.
func (f *finder) search(p *harness.Pass) {
	logs, born := filepath.Join(f.Home, "logs"), f.Started.Add(-harness.ClockSlack)
	// Sandboxes give out the same pids again and again, so there only the first log after its very start is its own.
	sandboxed := f.OwnPID() != f.PID
	if sandboxed {
		born = f.Started
	}
	changed := p.Watch(logs, f.sessionsDir())
	if changed || f.found.Path == "" && p.Within(harness.StartGrace, f.Started) {
		// A lock comes a moment after its folder.
		p.AgainBy(p.Now.Add(searchPause))
	}
	if !changed && p.Within(searchPause, f.searched) {
		return
	}
	f.searched = p.Now
	f.locked = nil
	entries, _ := os.ReadDir(logs) // there is none before the first run
	for _, entry := range entries {
		stamp, own := strings.CutSuffix(strings.TrimPrefix(entry.Name(), "process-"), fmt.Sprintf("-%d.log", f.OwnPID()))
		if millis, _ := strconv.ParseInt(stamp, 10, 64); own && millis >= born.UnixMilli() {
			f.log.Path = filepath.Join(logs, entry.Name())
			if sandboxed {
				break
			}
		}
	}
	f.readLog()
	if f.foreground != "" {
		return
	}
	entries, _ = os.ReadDir(f.sessionsDir())
	for _, entry := range entries {
		if lock, err := os.Stat(f.lockPath(entry.Name())); err == nil && !lock.ModTime().Before(born) {
			f.locked = append(f.locked, entry.Name())
		}
	}
}

func (f *finder) readLog() {
	// A log that cannot be read leaves the locks to go by.
	_ = f.log.Read(logWindow, func() {}, func(line []byte) {
		if found := greeting.FindSubmatch(line); found != nil {
			f.Version = string(found[1])
		}
		found := registration.FindSubmatch(line)
		if found == nil {
			return
		}
		f.dismissed = string(found[1]) != "R"
		if !f.dismissed {
			f.foreground = string(found[2])
		}
	})
}

// Crashed implements harness.LogFinder.
func (f *finder) Crashed() bool {
	f.readLog()
	if f.foreground != "" {
		return !f.dismissed
	}
	_, err := os.Stat(f.lockPath(f.found.SessionID))
	return err == nil
}

// describe adds what a session says of itself. A file that is half written changes nothing.
func describe(session *harness.FoundLog, path string) {
	var workspace struct {
		Cwd    string `yaml:"cwd"`
		Branch string `yaml:"branch"`
		Name   string `yaml:"name"`
		Named  bool   `yaml:"user_named"`
	}
	raw, err := files.Read(path, workspaceLimit)
	if err != nil || yaml.Unmarshal(raw, &workspace) != nil || workspace.Cwd == "" {
		return
	}
	session.Cwd = workspace.Cwd
	session.Branch = workspace.Branch
	session.Title = harness.Truncate(text.Line(workspace.Name))
	session.Name = ""
	if workspace.Named {
		session.Name = session.Title
	}
}
