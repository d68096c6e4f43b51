package opencode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	firstWindow, widestWindow = 256 << 10, 64 << 20
	// mostSessions and mostAsks bound what is kept of a run. The oldest go.
	mostSessions, mostAsks = 32, 64
)

// run is the lines of one process, which share a random id and never give its pid. They reach the file once a second.
type run struct {
	first     time.Time
	directory string
	disposed  bool
	// version is told only when the run creates a session.
	version string
	// sessions are those that it has worked in, the latest last.
	sessions []*activity
	asks     []ask
}

// understood is false of lines that have an id and nothing else that perch knows.
func (r *run) understood() bool { return r != nil && (r.directory != "" || len(r.sessions) > 0) }

// activity is what the log says of one session in one run.
type activity struct {
	session string
	// looped is the start of its latest step. Exited is the last normal end of a turn, and cancelled the last interrupt.
	looped, exited, cancelled time.Time
	// takenOver is set when another run has worked in it since.
	takenOver bool
	retries   retries
}

// retries is the requests that have failed within one step.
type retries struct {
	count  int
	last   time.Time
	reason string
}

// ask is a request for permission. The log names neither its session nor its call, and never has the answer.
type ask struct {
	id, permission string
	patterns       []string
	at             time.Time
}

type logFile struct {
	files.Tail
	runs map[string]*run
	// from is the time of the first line that was read.
	from time.Time
}

// read takes in what is new, and reaches back as far as that time.
func (l *logFile) read(since time.Time) error {
	restart := func() {
		l.from = time.Time{}
		for _, r := range l.runs {
			*r = run{first: r.first, directory: r.directory, version: r.version, sessions: r.sessions}
		}
	}
	for window := int64(firstWindow); ; window *= 4 {
		if err := l.Read(window, restart, l.take); err != nil || !l.Skipped || l.from.Before(since) && !l.from.IsZero() || window >= widestWindow {
			if window >= widestWindow {
				l.Skipped = false
			}
			return err
		}
		l.Rewind()
	}
}

func (l *logFile) take(raw []byte) {
	fields := parseLine(raw)
	at, err := time.Parse(time.RFC3339Nano, fields.get("timestamp"))
	id := fields.get("run")
	if err != nil || id == "" {
		return
	}
	l.from = cmp.Or(l.from, at)
	r := l.run(id)
	if r.first.IsZero() || at.Before(r.first) {
		r.first = at
	}
	switch fields.get("message") {
	case "creating instance":
		r.directory = cmp.Or(r.directory, fields.get("directory"))
		r.disposed = false
	case "disposing all instances", "disposing instance":
		r.disposed = true
	case "created":
		r.version = cmp.Or(fields.get("version"), r.version)
	case "loop":
		a := r.touch(fields.get("session.id"))
		a.looped = at
		a.takenOver = false
		a.retries = retries{}
	case "stream error":
		// The small model only makes up the title.
		if fields.get("small") != "true" {
			a := r.touch(fields.get("session.id"))
			a.retries = retries{count: a.retries.count + 1, last: at, reason: errorText(fields)}
		}
	case "exiting loop":
		r.touch(fields.get("session.id")).exited = at
	case "cancel":
		r.touch(fields.get("session.id")).cancelled = at
	case "asking":
		a := ask{id: fields.get("id"), permission: fields.get("permission"), at: at}
		if a.permission == "" {
			return
		}
		_ = json.Unmarshal([]byte(fields.get("patterns")), &a.patterns) // with none, it goes by its permission
		r.asks = append(r.asks[max(len(r.asks)-mostAsks, 0):], a)
	}
}

// errorText leaves out the name of the error's class, as in "AI_APICallError: Overloaded".
func errorText(fields line) string {
	reason := cmp.Or(fields.get("error.error"), fields.get("error.error.message"), fields.get("error"))
	if class, rest, found := strings.Cut(reason, ": "); found && strings.HasSuffix(class, "Error") {
		reason = rest
	}
	return harness.FirstLine(reason)
}

func (l *logFile) run(id string) *run {
	if l.runs[id] == nil {
		l.runs[id] = &run{}
	}
	return l.runs[id]
}

func (r *run) touch(session string) *activity {
	a := &activity{session: session}
	if i := slices.IndexFunc(r.sessions, func(a *activity) bool { return a.session == session }); i >= 0 {
		a = r.sessions[i]
		r.sessions = slices.Delete(r.sessions, i, i+1)
	}
	r.sessions = append(r.sessions[max(len(r.sessions)-mostSessions, 0):], a)
	return a
}

// runEndingAt returns the id on the line that ends at that offset.
func (l *logFile) runEndingAt(end int64) string {
	file, _, err := files.Open(l.Path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start := max(end-64<<10, 0)
	chunk, _ := io.ReadAll(io.NewSectionReader(file, start, end-start))
	chunk, whole := bytes.CutSuffix(chunk, []byte("\n"))
	if !whole {
		return ""
	}
	return parseLine(chunk[bytes.LastIndexByte(chunk, '\n')+1:]).get("run")
}

// line is key=value pairs. A value with a space in it is quoted.
type line string

func parseLine(raw []byte) line { return line(bytes.TrimSpace(raw)) }

func (l line) get(wanted string) string {
	for rest := string(l); rest != ""; {
		key, after, _ := strings.Cut(strings.TrimLeft(rest, " "), "=")
		value, _, _ := strings.Cut(after, " ")
		if quoted, err := strconv.QuotedPrefix(after); err == nil && after[0] == '"' {
			value = quoted
		}
		if key != wanted {
			rest = after[len(value):]
			continue
		}
		if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			value = plain
		}
		return strings.Clone(value)
	}
	return ""
}
