package codex

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	locksFolder = "thread-writer-locks"
	lockSuffix  = ".lock"
	// startSlack is how far a process's start time may be off.
	startSlack  = 1500 * time.Millisecond
	namesWindow = 256 << 10
)

// home is one of Codex's folders, with all that runs in it.
type home struct {
	dir       string
	processes []*process
	// server is the shared one, if it runs.
	server  *process
	threads map[string]*thread
	// stirred is set when threads may have come, gone or changed hands.
	stirred bool
	index   files.Tail
	connection
}

func newHome(dir string) *home {
	return &home{dir: dir, threads: map[string]*thread{}, index: files.Tail{Path: filepath.Join(dir, "session_index.jsonl")}}
}

func (h *home) observe(p *pass) {
	h.takeProcesses(p)
	locks := filepath.Join(h.dir, locksFolder)
	if len(h.processes) > 0 {
		p.Paths = append(p.Paths, locks, h.index.Path)
	}
	// The server can tell of a thread before the folder's event comes.
	h.stirred = h.hear() || h.stirred || p.Changed[locks] || slices.ContainsFunc(h.live(), func(t *thread) bool { return p.Changed[t.stamp] })
	if h.stirred {
		h.findThreads(p, locks)
	}
	h.keepLink(p)
	for _, t := range h.live() {
		t.refresh(p, h)
	}
	if h.stirred || p.Changed[h.index.Path] {
		h.readNames()
	}
	h.stirred = false

	h.pair(p)
	for _, pr := range h.processes {
		if pr.kind != kindServer {
			p.Sightings = append(p.Sightings, pr.sight(p, h))
		}
		if !slices.Contains(p.Report.Titles, pr.Ref) {
			pr.title = harness.Title{}
		}
	}
	h.sightBackground(p)
}

func (h *home) takeProcesses(p *pass) {
	var running []*process
	h.server = nil
	for _, pr := range h.processes {
		switch id := harness.ProcessID(pr.Ref); {
		case slices.ContainsFunc(h.processes, pr.wraps):
			p.Endings[id] = harness.Moved
		case slices.Contains(p.Exited, pr.Ref):
			h.stirred = true
			if p.Endings[id] = pr.ending(); p.Endings[id] == harness.Moved {
				pr.thread.outlived = true
			}
		default:
			running, p.Processes = append(running, pr), append(p.Processes, pr.Ref)
			if title, arrived := p.News.Titles[pr.Ref]; arrived {
				pr.title = title
			}
			pr.look.Hear(&p.Pass, pr.Ref)
			if pr.kind == kindServer && !pr.contained {
				h.server = pr
			}
		}
	}
	h.processes = running
}

// live returns the threads that are loaded, the earliest opened first.
func (h *home) live() []*thread {
	loaded := slices.DeleteFunc(slices.Collect(maps.Values(h.threads)), func(t *thread) bool { return !t.loaded })
	slices.SortFunc(loaded, func(a, b *thread) int { return cmp.Or(a.opened.Compare(b.opened), strings.Compare(a.id, b.id)) })
	return loaded
}

// findThreads goes by the lock that each loaded thread has. A killed process leaves its locks behind.
func (h *home) findThreads(p *pass, locks string) {
	entries, err := os.ReadDir(locks)
	if err != nil && !os.IsNotExist(err) {
		return
	}
	for _, pr := range h.processes {
		pr.inspect(p)
	}
	for _, t := range h.threads {
		t.loaded = false
	}
	for _, entry := range entries {
		id := strings.TrimSuffix(entry.Name(), lockSuffix)
		info, err := entry.Info()
		if err != nil || !isThreadID(id) {
			continue
		}
		t := h.threads[id]
		if t == nil {
			t = newThread(h.dir, id)
			h.index.Rewind()
		}
		t.date(info.ModTime())
		if t.holder, t.loaded = h.holderOf(t); t.loaded {
			h.threads[id] = t
		}
	}
}

// holderOf returns the process that runs a thread. Where the system does not tell, a loaded one may have none.
func (h *home) holderOf(t *thread) (holder *process, loaded bool) {
	if _, served := h.served[t.id]; served && h.server != nil {
		return h.server, true
	}
	for _, pr := range h.processes {
		if slices.Contains(pr.locks, t.id) {
			return pr, true
		}
		loaded = loaded || !pr.inspected && !pr.contained && t.openedSince(pr.Started)
	}
	return nil, loaded
}

func (h *home) readNames() {
	if len(h.threads) == 0 {
		return
	}
	// Until a thread has been named, there is no file.
	_ = h.index.Read(namesWindow, func() {}, func(line []byte) {
		var entry struct {
			ID   string `json:"id"`
			Name string `json:"thread_name"`
		}
		if harness.Decode(line, &entry) == nil && h.threads[entry.ID] != nil {
			h.threads[entry.ID].name = harness.Truncate(entry.Name)
		}
	})
}
