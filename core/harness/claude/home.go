package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"perch/core/harness"
	"perch/core/sys/proc"
)

var (
	// The other files beside a registry entry are keys, and are never opened.
	entryName = regexp.MustCompile(`^[0-9]+\.json$`)
	jobName   = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z_-]{3,63}$`)
)

// home is one config folder: its registry of live sessions, and its background jobs.
type home struct {
	dir      string
	sessions folder[*session]
	jobs     folder[*job]
	listing  listing
	// lastSights outlast the entries of live sessions.
	lastSights map[proc.Ref]*lastSight
	// used is set while the folder holds a registry or jobs, and so is worth remembering.
	used bool
}

func newHome(dir string) *home {
	return &home{
		dir: dir, lastSights: map[proc.Ref]*lastSight{},
		sessions: folder[*session]{path: filepath.Join(dir, "sessions"), names: entryName},
		jobs:     folder[*job]{path: filepath.Join(dir, "jobs"), names: jobName},
	}
}

// folder keeps one item for each entry of a directory.
type folder[T any] struct {
	path  string
	names *regexp.Regexp
	items map[string]T
	err   error
}

// refresh lists the directory if it has changed. A failed listing keeps the items.
func (f *folder[T]) refresh(p *pass, force bool, create func(path string) T) {
	p.Paths = append(p.Paths, f.path)
	if f.items != nil && !force && !f.unreadable() && !p.Changed[f.path] {
		return
	}
	entries, err := os.ReadDir(f.path)
	if f.err = err; f.unreadable() && f.items != nil {
		return
	}
	items := make(map[string]T, len(entries))
	for _, entry := range entries {
		if item, known := f.items[entry.Name()]; known {
			items[entry.Name()] = item
		} else if f.names.MatchString(entry.Name()) {
			items[entry.Name()] = create(filepath.Join(f.path, entry.Name()))
		}
	}
	f.items = items
}

func (f *folder[T]) unreadable() bool { return f.err != nil && !errors.Is(f.err, fs.ErrNotExist) }

func (h *home) refresh(p *pass) {
	// A clean exit removes its file first, but the death may be heard of first.
	h.sessions.refresh(p, len(p.Exited) > 0, newSession)
	for _, s := range h.sessions.items {
		s.tried = s.tried && !h.sessions.unreadable()
		s.refresh(p)
	}
	h.jobs.refresh(p, false, newJob)
	for _, j := range h.jobs.items {
		j.tried = j.tried && !h.jobs.unreadable()
	}
	h.used = h.sessions.err == nil || h.jobs.err == nil
	if h.sessions.unreadable() {
		p.Problems = append(p.Problems, "cannot list sessions: "+h.sessions.err.Error())
	}
	if h.jobs.unreadable() {
		p.Problems = append(p.Problems, "cannot list background jobs: "+h.jobs.err.Error())
	}
}

// sight returns every session of the folder. Those whose files say nothing are left to the listing.
func (h *home) sight(p *pass, processes []*process, program string) []harness.Sighting {
	sightings := make([]harness.Sighting, 0, len(h.sessions.items)+len(h.jobs.items))
	var doubts []doubt
	add := func(s harness.Sighting, trouble string) {
		if trouble != "" {
			doubts = append(doubts, doubt{index: len(sightings), reason: trouble})
		}
		sightings = append(sightings, s)
	}

	workers := map[string][]*session{}
	for _, s := range h.sessions.items {
		for _, pr := range processes {
			pr.registered = pr.registered || s.alive && s.process.Ref == pr.Ref
		}
		switch {
		case s.entry.Kind == kindBackground || s.entry.JobID != "":
			workers[s.entry.JobID] = append(workers[s.entry.JobID], s)
		case !s.alive:
			if s.process.PID != 0 {
				p.Endings[processID(s.process.Ref)] = harness.Vanished
			} else if writer, ok := s.entry.writer(); ok && exists(s.path) {
				p.Endings[processID(writer)] = harness.Vanished
			}
		case s.entry.ParkedJobID != "":
			p.Endings[processID(s.process.Ref)] = harness.Moved
		case s.understood || s.trouble(p) != "":
			if !isHelper(processes, s) {
				sighting := s.sight(p, h.dir)
				add(sighting, s.trouble(p))
				h.lastSights[s.process.Ref] = &lastSight{Sighting: sighting}
			}
		}
	}
	sightings = append(sightings, h.sightUnlisted(p)...)
	for id, j := range h.jobs.items {
		crew := crewOf(workers[id], processes)
		if j.refresh(p, crew); j.understood || j.trouble(p) != "" {
			add(j.sight(p, h.dir, crew, processes, program), j.trouble(p))
		}
	}
	for _, pr := range processes {
		if s, trouble, ok := pr.sightUnregistered(p); ok {
			add(s, trouble)
		}
	}
	h.listing.settle(p, h.dir, program, sightings, doubts)
	return sightings
}

// isHelper tells a worker or a spare from a session when its entry cannot.
func isHelper(processes []*process, s *session) bool {
	return !s.understood && slices.ContainsFunc(processes, func(pr *process) bool {
		return pr.Ref == s.process.Ref && pr.role.command != ""
	})
}
