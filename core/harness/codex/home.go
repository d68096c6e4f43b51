package codex

import (
	"cmp"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	locksFolder = "thread-writer-locks"
	lockSuffix  = ".lock"
	// keepOutcomeFor is how long the outcome of a background thread is listed once the server has let go of it.
	keepOutcomeFor = 24 * time.Hour

	// answerGrace is how long the server may take over its answers before the files stand in.
	answerGrace = 1500 * time.Millisecond
	// breakGrace lets the server's end be heard of, which explains a broken link.
	breakGrace  = time.Second
	redialPause = 10 * time.Second
)

// home is one of Codex's folders, with all that runs in it.
type home struct {
	dir string
	// tracked holds all its processes, and processes those that are more than a wrapper.
	tracked, processes []*process
	// server is the shared one, if it runs.
	server  *process
	threads map[string]*thread
	// childThreads holds the loaded ones that are subagents or side conversations.
	childThreads []*thread
	// allSeenSince is when watching began, or the last terminal ended.
	allSeenSince time.Time
	// stamps is set once a thread has had one: older versions write none.
	stamps bool
	// soughtAt is when threads were last looked for.
	soughtAt time.Time
	// changed is set when threads may have come, gone or changed hands.
	changed bool
	index   *harness.Log[*index]
	connect func(*harness.Connections) *link
	connection
}

var _ harness.Home = (*home)(nil)

// connection is how a home stands with its server.
type connection struct {
	link *link
	// to is the server that the link leads to.
	to    *process
	heard linkState
	// awaited is set while answers are due that decide what a terminal shows.
	awaited bool
	brokeAt time.Time
}

func newHome(dir string, connect func(*harness.Connections) *link) *home {
	// Until a thread has been named, there is no such file.
	names := harness.NewLog(filepath.Join(dir, "session_index.jsonl"), newIndex)
	return &home{dir: dir, threads: map[string]*thread{}, index: names, connect: connect}
}

// Observe implements harness.Home.
func (h *home) Observe(p *harness.Pass) (keep bool) {
	h.trackProcesses(p)
	h.hearServer()
	locksChanged := len(h.processes) > 0 && p.Watch(filepath.Join(h.dir, locksFolder))
	h.changed = h.changed || locksChanged || slices.ContainsFunc(h.loaded(), func(t *thread) bool { return p.Changed[t.stamp] })
	// The adapter takes no lock, so nothing tells of a thread that it opens.
	if h.has(func(pr *process) bool { return pr.inspected && isAdapter(pr.Process) }) && !p.Within(adapterPace, h.soughtAt) {
		h.changed = true
		p.AgainBy(p.Now.Add(adapterPace))
	}
	if h.changed {
		h.soughtAt = p.Now
		h.findThreads(p)
		h.index.Touch()
	}
	if len(h.processes) > 0 {
		h.index.Follow(p)
	}
	h.keepLink(p)
	for _, t := range h.loaded() {
		t.refresh(p)
		p.AddQuotas(t.log.Records.Quotas)
	}
	h.changed = false
	h.childThreads = slices.DeleteFunc(h.loaded(), func(t *thread) bool { return !t.isChild() })

	h.pair(p)
	for _, pr := range h.processes {
		if !pr.server && !pr.App {
			p.Sightings = append(p.Sightings, pr.sight(p, h))
		}
	}
	h.sightEditors(p)
	h.sightBackground(p)
	return len(h.threads) > 0
}

func (h *home) trackProcesses(p *harness.Pass) {
	var ended []*process
	h.tracked, ended = harness.Track(p, h.tracked, func(pr harness.Process) *process {
		h.changed = true
		return newProcess(pr)
	})
	h.allSeenSince = cmp.Or(h.allSeenSince, p.Now)
	for _, pr := range ended {
		h.changed = true
		if pr.shares() {
			h.allSeenSince = p.Now
		}
		pr.end(p)
	}
	h.processes = nil
	h.server = nil
	for _, pr := range h.tracked {
		pr.wrapper = pr.wrapper || slices.ContainsFunc(h.tracked, pr.wraps)
		if pr.wrapper {
			p.End(harness.ProcessID(pr.Ref), harness.Moved)
			continue
		}
		h.processes = append(h.processes, pr)
		if pr.server && !pr.Contained {
			h.server = pr
		}
	}
}

// has reports whether any of its processes matches.
func (h *home) has(matches func(*process) bool) bool {
	return slices.ContainsFunc(h.processes, matches)
}

// loaded returns the threads that are, the earliest opened first.
func (h *home) loaded() []*thread {
	loaded := slices.DeleteFunc(slices.Collect(maps.Values(h.threads)), func(t *thread) bool { return !t.loaded })
	slices.SortFunc(loaded, func(a, b *thread) int { return cmp.Or(a.opened.Compare(b.opened), strings.Compare(a.id, b.id)) })
	return loaded
}

// findThreads goes by the lock that each loaded thread has. A killed process leaves its locks behind.
func (h *home) findThreads(p *harness.Pass) {
	entries, err := os.ReadDir(filepath.Join(h.dir, locksFolder))
	if err != nil && !os.IsNotExist(err) {
		slog.Warn("cannot list Codex's threads", "error", err)
		return
	}
	readOpenFiles(p.Table, h.processes)
	for _, t := range h.threads {
		t.loaded = false
	}
	for _, entry := range entries {
		id := strings.TrimSuffix(entry.Name(), lockSuffix)
		info, err := entry.Info()
		if err != nil || !isThreadID(id) {
			continue
		}
		h.takeThread(id, info.ModTime())
	}
	for _, pr := range h.processes {
		for _, id := range pr.locks {
			if known := h.threads[id]; isAdapter(pr.Process) && isThreadID(id) && (known == nil || !known.loaded) {
				h.takeThread(id, pr.Started)
			}
		}
	}
}

func (h *home) takeThread(id string, locked time.Time) {
	t := cmp.Or(h.threads[id], newThread(h, id))
	t.holder, t.loaded = h.holderOf(id, locked)
	if t.loaded {
		t.date(locked)
		h.stamps = h.stamps || t.shown
		h.threads[id] = t
	}
}

// holderOf returns the process that runs a thread. Where the system does not tell, a loaded one may have none.
func (h *home) holderOf(id string, locked time.Time) (holder *process, loaded bool) {
	if _, served := h.heard.threads[id]; served && h.server != nil {
		return h.server, true
	}
	for _, pr := range h.processes {
		if slices.Contains(pr.locks, id) {
			return pr, true
		}
		loaded = loaded || !pr.inspected && !pr.Contained && startedBy(pr, locked)
	}
	return nil, loaded
}

// hearServer takes in what the link knows. It can tell of a thread before the folder's event comes.
func (h *home) hearServer() {
	if h.link == nil {
		return
	}
	before := h.heard.threads
	h.heard = h.link.state()
	if !maps.EqualFunc(before, h.heard.threads, func(a, b served) bool { return a.port == b.port }) {
		h.changed = true
	}
}

// keepLink connects only once a terminal uses the server: its first client would name the originator of every thread.
func (h *home) keepLink(p *harness.Pass) {
	idle := len(h.loaded()) == 0 && !h.has((*process).shares)
	switch {
	case p.Connections == nil, h.server == nil, h.to != nil && h.to != h.server, idle:
		if h.link != nil {
			h.link.close()
		}
		h.connection = connection{}
	case h.link != nil && h.heard.err != nil:
		slog.Warn("the link to Codex's server broke", "pid", h.to.PID, "error", h.heard.err)
		h.link.close()
		h.connection = connection{to: h.to, heard: linkState{err: h.heard.err}, brokeAt: p.Now}
	}
	if h.heard.err != nil && !p.Within(breakGrace, h.brokeAt) {
		p.Problem("cannot follow its background server, so states come from titles and files: %v", h.heard.err)
	}
	if h.link == nil && p.Connections != nil && h.server != nil && h.has(h.usesServer) && !p.Within(redialPause, h.brokeAt) {
		h.link = h.connect(p.Connections)
		h.to = h.server
		h.heard.owedAt = p.Now
	}
	h.awaited = !h.heard.owedAt.IsZero() && p.Within(answerGrace, h.heard.owedAt)
}

// usesServer reports whether it is a terminal that has opened a thread in the shared server.
func (h *home) usesServer(pr *process) bool {
	return pr.shares() && slices.ContainsFunc(h.loaded(), func(t *thread) bool {
		if pr.inspected {
			return pr.port != 0 && t.holder == h.server
		}
		rival := func(other *process) bool {
			return other.alone && !other.App && t.openedSince(other.Started) && !other.Started.Before(pr.Started)
		}
		return t.shown && t.openedSince(pr.Started) && t.openedSince(h.server.Started) && !h.has(rival)
	})
}

// sightBackground lists the threads that work on with no terminal, and what became of them.
func (h *home) sightBackground(p *harness.Pass) {
	// A terminal that may be showing one of them leaves open which are unseen.
	unsure := h.awaited || h.has(func(pr *process) bool { return pr.shares() && (pr.inDoubt || pr.choice.awaited) })
	for id, t := range h.threads {
		row := agent.NewID(spec.Name, h.dir, id)
		shared := t.holder == h.server || t.holder == nil && !h.has(func(pr *process) bool { return pr.alone && !pr.App })
		switch {
		case t.loaded && h.editorOf(t) != nil:
			continue
		case !t.loaded:
			outcome := t.last.State == agent.Done || t.last.State == agent.Failed
			if t.outlived && !outcome && t.busy() {
				p.End(row, harness.Vanished)
			}
			if !t.outlived || !outcome || !p.Within(keepOutcomeFor, t.last.Since) {
				delete(h.threads, id)
				continue
			}
		case h.server == nil || !shared || h.shows(t):
			t.outlived = false
			t.last = harness.Undecided()
			p.End(row, harness.Moved)
		case t.outlived || t.shown && !t.isChild() && !unsure && t.goesOn():
			t.outlived = true
			v := t.judge(p, nil)
			p.Unsettled = p.Unsettled || v.State == ""
			t.last = cmp.Or(v, t.last)
		}
		if t.last.State != "" {
			p.Sightings = append(p.Sightings, h.sightThread(p, t, row))
		}
	}
}

func (h *home) sightThread(p *harness.Pass, t *thread, row agent.ID) harness.Sighting {
	job := &agent.Job{ID: t.id, Home: h.dir}
	s := harness.Sighting{
		Agent:   agent.Agent{ID: row, Harness: spec.Name, Place: agent.Place{Kind: agent.PlaceBackground}, Local: agent.Local{Job: job}},
		Started: t.opened,
	}
	if h.server != nil {
		job.Program, _ = p.Table.Exe(h.server.PID)
	}
	if t.loaded && h.server != nil {
		s.PID = h.server.PID
		s.Local.Start = h.server.Start
	}
	t.describe(&s)
	s.Name = t.rowName(s)
	t.last.ApplyTo(&s)
	return s
}

// index decodes the file that gives threads their names.
type index struct {
	harness.Fold
	names map[string]string
}

func newIndex(string) *index { return &index{names: map[string]string{}} }

// Take implements harness.Decoder.
func (x *index) Take(line []byte) {
	var entry struct {
		ID   string `json:"id"`
		Name string `json:"thread_name"`
	}
	if harness.Decode(line, &entry) == nil {
		x.names[entry.ID] = harness.Truncate(entry.Name)
	}
}

// Enough implements harness.Decoder. The latest names are at the end.
func (*index) Enough() bool { return true }
