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

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const (
	// startGrace is how long a start may take; the first one unpacks the program.
	startGrace = time.Minute
	// searchPause paces the search for files whose folders may not exist yet.
	searchPause = 500 * time.Millisecond
	// clockSlack allows for a process's start time, which is known only to the second.
	clockSlack = 2 * time.Second
	logWindow  = 16 << 20
)

// process is a running Copilot CLI. It can hold several sessions, and its row is the one on screen.
type process struct {
	proc.Process
	home, cwd           string
	headless, contained bool

	log     files.Tail
	version string
	// foreground is the session that the log last named, and dismissed is set once it has let go of it.
	foreground string
	dismissed  bool
	// locked holds the sessions that it has locked, for when the log names none.
	locked   []string
	searched time.Time

	session *session
	startup startup
}

func (pr *process) sessionsDir() string { return filepath.Join(pr.home, "session-state") }

func (pr *process) lockPath(session string) string {
	return filepath.Join(pr.sessionsDir(), session, fmt.Sprintf("inuse.%d.lock", pr.PID))
}

func (pr *process) findSession(p *harness.Pass) {
	if pr.contained {
		return
	}
	if p.Changed[pr.log.Path] {
		pr.readLog()
	}
	if pr.foreground == "" {
		pr.search(p)
	}
	if pr.log.Path != "" {
		p.Paths = append(p.Paths, pr.log.Path)
	}
	id := pr.foreground
	if id == "" && len(pr.locked) == 1 {
		id = pr.locked[0]
	}
	switch {
	case id == "" && len(pr.locked) > 1:
		pr.session = nil
	case id != "" && (pr.session == nil || pr.session.id != id):
		pr.session = newSession(pr.home, id)
	}
}

// search looks for the log and the locks. Those of an earlier process with the same pid are older than this one.
func (pr *process) search(p *harness.Pass) {
	logs, born := filepath.Join(pr.home, "logs"), pr.Started.Add(-clockSlack)
	p.Paths = append(p.Paths, logs, pr.sessionsDir())
	stirred := p.Changed[logs] || p.Changed[pr.sessionsDir()]
	starting := pr.session == nil && p.Within(startGrace, pr.Started)
	if stirred || starting {
		// A lock comes a moment after its folder.
		p.AgainBy(p.Now.Add(searchPause))
	}
	if !stirred && p.Within(searchPause, pr.searched) {
		return
	}
	pr.searched, pr.locked = p.Now, nil
	for _, name := range names(logs) {
		stamp, own := strings.CutSuffix(strings.TrimPrefix(name, "process-"), fmt.Sprintf("-%d.log", pr.PID))
		if millis, _ := strconv.ParseInt(stamp, 10, 64); own && millis >= born.UnixMilli() {
			pr.log.Path = filepath.Join(logs, name)
		}
	}
	if pr.readLog(); pr.foreground != "" {
		return
	}
	for _, id := range names(pr.sessionsDir()) {
		if lock, err := os.Stat(pr.lockPath(id)); err == nil && !lock.ModTime().Before(born) {
			pr.locked = append(pr.locked, id)
		}
	}
}

func names(dir string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}

func (pr *process) readLog() {
	if pr.log.Path == "" {
		return
	}
	registration := regexp.MustCompile(`^\S+ \[INFO\] (R|Unr)egistering foreground session: ([\w-]+)\s*$`)
	start := regexp.MustCompile(`^\S+ \[INFO\] Starting Copilot CLI: ([\w.+-]{1,40})\s*$`)
	// A log that cannot be read leaves the locks to go by.
	_ = pr.log.Read(logWindow, func() {}, func(line []byte) {
		if found := start.FindSubmatch(line); found != nil {
			pr.version = string(found[1])
		}
		if found := registration.FindSubmatch(line); found != nil {
			if pr.dismissed = string(found[1]) != "R"; !pr.dismissed {
				pr.foreground = string(found[2])
			}
		}
	})
}

// leftUntidy reports whether a process that has ended did so with no goodbye.
func (pr *process) leftUntidy() bool {
	if pr.session == nil {
		return false
	}
	if pr.readLog(); pr.foreground != "" {
		return !pr.dismissed
	}
	_, err := os.Stat(pr.lockPath(pr.session.id))
	return err == nil
}

func (pr *process) sight(p *harness.Pass) harness.Sighting {
	s := harness.Sighting{Started: pr.Started, Agent: agent.Agent{
		ID: harness.ProcessID(pr.Ref), Harness: programName, PID: pr.PID, Cwd: pr.cwd,
		Place: agent.Place{Kind: agent.PlaceTerminal}, Local: agent.Local{Start: pr.Start, Version: pr.version},
	}}
	if pr.headless {
		s.Place.Kind = agent.PlaceHeadless
	}
	pr.judge(p).ApplyTo(&s)
	if pr.session != nil {
		w := pr.session.workspace
		s.SessionID, s.Local.Transcript = pr.session.id, pr.session.events.Path
		s.Cwd, s.Branch, s.Title = cmp.Or(w.cwd, pr.cwd), w.branch, w.name
		if s.Named = w.named && w.name != ""; s.Named {
			s.Name, s.Title = w.name, ""
		}
	}
	s.Name = cmp.Or(s.Name, harness.Nameless(programName, s.Cwd, pr.PID))
	return s
}

func (pr *process) judge(p *harness.Pass) harness.Verdict {
	switch {
	case pr.contained:
		return harness.Unknown(harness.Contained)
	case pr.session == nil && len(pr.locked) > 1:
		return harness.Unknown("It has several sessions open, and no log says which is on screen")
	case pr.session == nil && p.Within(startGrace, pr.Started):
		return harness.Unknown("Starting")
	case pr.session == nil:
		p.Problems = append(p.Problems, fmt.Sprintf("process %d keeps no session in %s; perch may not know this version", pr.PID, pr.home))
		return harness.Unknown("It keeps no session that perch can find")
	}
	v, prompted := pr.session.judge(p, pr.Started)
	if pr.startup.over = pr.startup.over || prompted || pr.headless; !pr.startup.over {
		return pr.startup.judge(p, pr, v)
	}
	return v
}
