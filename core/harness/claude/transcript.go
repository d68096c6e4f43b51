package claude

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"perch/core/sys/files"
)

const (
	// firstWindow nearly always holds the last turn, and widestWindow all but lines that are longer than itself.
	firstWindow  = 256 << 10
	widestWindow = 4 << 20
	// pastLongLines bounds the search for a turn behind those, such as a pasted image or a copy of a request.
	pastLongLines = 32 << 20
)

// A session id names a file, so it must not be able to name a path.
var sessionIDForm = regexp.MustCompile(`^[0-9A-Za-z-]+$`)

// transcript is a session's conversation, kept up to date from its file.
type transcript struct {
	conversation
	sessionID string
	tail      files.Tail
	// unreadable is set while something is there that cannot be read. It is tried at each pass, since its cure may give no event.
	unreadable bool
	// missedAt is when its file was first needed and not there.
	missedAt time.Time
}

// givenUp reports whether the file has been missing for so long that the session seems to keep none.
func (t *transcript) givenUp(now time.Time) bool {
	if t.tail.Path != "" {
		return false
	}
	t.missedAt = cmp.Or(t.missedAt, now)
	return now.Sub(t.missedAt) >= flushGrace
}

// follow returns the transcript of that session, read up to now. The receiver may be nil or another session's.
// No file exists before the first prompt, so it is searched for again when seek is set.
func (t *transcript) follow(p *pass, homeDir, cwd, sessionID string, seek bool) *transcript {
	if t == nil || t.sessionID != sessionID {
		t, seek = &transcript{sessionID: sessionID}, true
	}
	if t.tail.Path != "" && (t.unreadable || p.Changed[t.tail.Path]) && t.catchUp() != nil {
		// Entering a worktree moves the file.
		t.tail, seek = files.Tail{}, true
	}
	if t.unreadable = false; t.tail.Path != "" {
		p.Paths = append(p.Paths, t.tail.Path)
		return t
	}
	if !sessionIDForm.MatchString(sessionID) {
		return t
	}
	usual := usualTranscript(homeDir, cwd, sessionID)
	if seek || p.Changed[usual] {
		if t.tail.Path = findTranscript(usual); t.tail.Path != "" {
			t.unreadable = t.catchUp() != nil
		}
	}
	if !t.unreadable {
		p.Paths = append(p.Paths, cmp.Or(t.tail.Path, usual))
	}
	return t
}

func (t *transcript) catchUp() (err error) {
	windows := []int64{firstWindow, widestWindow, pastLongLines}
	if t.tail.Longest, t.tail.PassedOver = widestWindow, t.takeStart; t.tail.Begun() {
		windows = windows[1:]
	}
	for i, window := range windows {
		if i > 0 {
			t.tail.Rewind()
		}
		err = t.tail.Read(window, func() { t.conversation = conversation{} }, t.take)
		if err != nil || !t.tail.Skipped || t.ending != turnNone {
			break
		}
	}
	t.readOpening()
	return err
}

// readOpening finds the first prompt, when the tail began past it.
func (t *transcript) readOpening() {
	if !t.tail.Skipped {
		return
	}
	t.tail.Skipped = false
	file, _, err := files.Open(t.tail.Path)
	if err != nil {
		return
	}
	defer file.Close()
	var opening conversation
	_ = files.EachLine(io.NewSectionReader(file, 0, firstWindow), opening.take)
	t.firstPrompt, t.aiTitle = cmp.Or(opening.firstPrompt, t.firstPrompt), cmp.Or(t.aiTitle, opening.aiTitle)
}

func usualTranscript(homeDir, cwd, sessionID string) string {
	return filepath.Join(homeDir, "projects", strings.Map(dashUnlessAlphanumeric, cwd), sessionID+".jsonl")
}

// findTranscript tries every project's folder after the usual one: long paths are hashed, and a session can move.
func findTranscript(usual string) string {
	if _, err := os.Stat(usual); err == nil {
		return usual
	}
	projects := filepath.Dir(filepath.Dir(usual))
	entries, _ := os.ReadDir(projects)
	for _, entry := range entries {
		path := filepath.Join(projects, entry.Name(), filepath.Base(usual))
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func dashUnlessAlphanumeric(r rune) rune {
	if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
		return r
	}
	return '-'
}
