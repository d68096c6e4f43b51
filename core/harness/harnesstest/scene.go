package harnesstest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

// Scene is a home folder, some processes in /api and their terminals, for a Spec to observe on a clock that stands still.
type Scene struct {
	Home string
	// Cwd, if set, takes the place of /api.
	Cwd string
	Now time.Time
	// Screens and Titles are by pid. One that is missing cannot be read.
	Screens, Titles map[int]string

	t       *testing.T
	table   proctest.Table
	started []proc.Process
}

// NewScene returns one with no process.
func NewScene(t *testing.T, now time.Time) *Scene {
	return &Scene{t: t, Home: files.Resolve(t.TempDir()), Now: now, Screens: map[int]string{}, Titles: map[int]string{}}
}

// Run adds a process that started then, on a terminal that was last written to at drawn.
func (s *Scene) Run(pid, parent int, command string, started, drawn time.Time) {
	argv := strings.Fields(command)
	tty, _ := Terminal(s.t, drawn)
	p := proc.Process{Ref: proc.Ref{PID: pid, Start: uint64(pid)}, Parent: parent, Name: argv[0], TTY: tty, Started: started}
	s.started = append(s.started, s.table.Add(proctest.Entry{Process: p, Args: argv, Cwd: cmp.Or(s.Cwd, "/api")}))
}

// Write makes a file in the home folder, as written then.
func (s *Scene) Write(name, content string, at time.Time) {
	path := filepath.Join(s.Home, name)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil || os.Chtimes(path, at, at) != nil {
		s.t.Fatal("cannot write ", path)
	}
}

// Sight has a new observer look, and answers what it asks of the terminals.
func (s *Scene) Sight(spec harness.Spec) []harness.Sighting {
	observer := spec.Observer(&s.table, s.Home)
	report := observer.Observe(harness.News{Now: s.Now, Started: s.started})
	for range 2 {
		news := harness.News{Now: s.Now, Screens: map[proc.Ref]harness.Screen{}, Titles: map[proc.Ref]harness.Title{}}
		for _, ref := range report.Screens {
			text, readable := s.Screens[ref.PID]
			news.Screens[ref] = harness.Screen{Readable: readable, Text: text}
		}
		for _, ref := range report.Titles {
			text, readable := s.Titles[ref.PID]
			news.Titles[ref] = harness.Title{Readable: readable, Text: text, At: s.Now}
		}
		report = observer.Observe(news)
	}
	return report.Sightings
}

// Rows gives the pid, state, need or pending, and detail of each sighting.
func (s *Scene) Rows(spec harness.Spec) string {
	var rows []string
	for _, row := range s.Sight(spec) {
		rows = append(rows, harness.JoinWrapped([]string{fmt.Sprint(row.PID), string(row.State), string(row.Need), string(row.Pending.On), row.Detail}))
	}
	return strings.Join(rows, "; ")
}

// LinesThrough returns the lines of a file, up to the nth that has the text.
func LinesThrough(t *testing.T, path, text string, n int) string {
	t.Helper()
	content, err := os.ReadFile(path)
	var lines strings.Builder
	for line := range strings.Lines(string(content)) {
		lines.WriteString(line)
		if strings.Contains(line, text) {
			n--
		}
		if n == 0 {
			return lines.String()
		}
	}
	t.Fatalf("%s has too few lines with %q: %v", path, text, err)
	return ""
}
