package notify

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

// memoryLife is how long something is remembered of an agent that is not listed. Its machine may only be out of reach.
const memoryLife = 8 * 24 * time.Hour

// memory is what must outlast a restart, or the person would be told again. It holds no text of an agent's.
type memory struct {
	Reminders map[agent.ID]reminded `json:"reminders"`
	// Overlaps holds when each pair of agents was told of.
	Overlaps map[string]time.Time `json:"overlaps"`
	// Quotas are the low readings that were told of.
	Quotas []agent.Quota `json:"quotas,omitempty"`
	// Resets holds each agent's last reset that was told of.
	Resets map[agent.ID]time.Time `json:"resets"`
}

func newMemory() memory {
	return memory{Reminders: map[agent.ID]reminded{}, Overlaps: map[string]time.Time{}, Resets: map[agent.ID]time.Time{}}
}

// prune drops what is over.
func (m *memory) prune(s agent.Snapshot, needs map[agent.ID]*need, now time.Time) {
	old := func(at time.Time) bool { return now.Sub(at) > memoryLife }
	maps.DeleteFunc(m.Reminders, func(id agent.ID, last reminded) bool {
		if n := needs[id]; n != nil {
			return n.alertKey != last.alertKey
		}
		row, listed := s.Find(id)
		return listed && row.State != agent.Unknown || old(last.At)
	})
	maps.DeleteFunc(m.Overlaps, func(pair string, at time.Time) bool {
		if !old(at) {
			return false
		}
		first, _, _ := strings.Cut(pair, " ")
		_, listed := s.Find(agent.ID(first))
		return !listed
	})
	maps.DeleteFunc(m.Resets, func(_ agent.ID, at time.Time) bool { return old(at) })
	m.Quotas = slices.DeleteFunc(m.Quotas, func(q agent.Quota) bool { return now.Sub(q.Expires()) > resetJitter })
}

// memoryFile keeps a memory. Without it there is one alert too many, so a failure is only logged.
type memoryFile struct {
	// path is empty where none is kept.
	path    string
	written []byte
	failing bool
}

func (f *memoryFile) read() memory {
	m := newMemory()
	content, err := files.Read(f.path, 1<<20)
	if err == nil {
		err = json.Unmarshal(content, &m)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("cannot read what was told before", "error", err)
	}
	if err != nil || m.Reminders == nil || m.Overlaps == nil || m.Resets == nil {
		m = newMemory()
	}
	f.written, _ = json.Marshal(m) // it was just decoded
	return m
}

// write does nothing unless the memory has changed.
func (f *memoryFile) write(m memory) {
	content, err := json.Marshal(m)
	if f.path == "" || bytes.Equal(content, f.written) {
		return
	}
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(f.path), 0o700), files.Replace(f.path, content, 0o600))
	}
	if err == nil {
		f.written = content
	} else if !f.failing {
		slog.Warn("cannot note what was told", "error", err)
	}
	f.failing = err != nil
}
