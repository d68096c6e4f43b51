package harness

// This file finds and reads the logs that subagents keep apart from their parent's.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

const (
	// mostSubagents bounds the logs that are followed for one row, and mostDelegations the patterns that lead to them.
	mostSubagents, mostDelegations = 64, 200
	// coarsestStamp is how much older than its last record a file can seem.
	coarsestStamp = 2 * time.Second
)

// delegation is where to look for the logs of subagents.
type delegation struct{ dir, pattern string }

// Delegated is any sign of a subagent with a log of its own, which is within dir and matches the pattern, as in fs.Glob.
// Such logs are read with the same decoder, and their work counts as the conversation's.
func (f *Fold) Delegated(dir, pattern string) {
	w := &f.work
	w.delegated++
	if d := (delegation{dir, pattern}); !slices.Contains(w.delegations, d) {
		w.delegations = append(w.delegations[max(len(w.delegations)-mostDelegations, 0):], d)
	}
}

// findSubagents returns the logs that have been written to since then, apart from the parent's.
func findSubagents(delegations []delegation, parent string, since time.Time) (paths []string) {
	for _, d := range delegations {
		names, _ := fs.Glob(os.DirFS(d.dir), d.pattern) // a bad pattern matches nothing
		for _, name := range names {
			path := filepath.Join(d.dir, name)
			if info, err := os.Stat(path); err == nil && path != parent && info.ModTime().Add(coarsestStamp).After(since) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// subagentLogs follows those of one conversation, and of its subagents in turn.
type subagentLogs[D Decoder] struct {
	logs   map[string]*Log[D]
	search Reread[[]string]
	// searchedAt is how the conversation stood at the last search, and tooMany is set if that found more than are followed.
	searchedAt progress
	tooMany    bool
}

// progress changes when a subagent may have begun or gone on.
type progress struct {
	since     time.Time
	stage     Stage
	delegated int
}

func (s *subagentLogs[D]) follow(p *Pass, parent *Log[D]) {
	f := parent.Records.Folded()
	if f.IsSubagent || len(f.work.delegations) == 0 {
		return
	}
	now, delegations := progress{f.work.since, f.Stage, f.work.delegated}, slices.Clone(f.work.delegations)
	for _, sub := range f.work.subagents {
		now.delegated += sub.work.delegated
		delegations = append(delegations, sub.work.delegations...)
	}
	changed := now != s.searchedAt
	s.searchedAt = now
	for _, d := range delegations {
		changed = p.Watch(d.dir) || changed
	}
	path := parent.Path
	if paths, found := s.search.Run(p, changed, func() []string { return findSubagents(delegations, path, now.since) }); found {
		s.keep(paths, parent.decode)
	}
	unread, delegated := s.tooMany, f.work.delegated
	var folds []*Fold
	for _, path := range slices.Sorted(maps.Keys(s.logs)) {
		log := s.logs[path]
		log.Follow(p)
		unread = unread || log.Unreadable()
		folds = append(folds, log.Records.Folded())
		delegated += log.Records.Folded().work.delegated
	}
	if delegated != now.delegated {
		p.Unsettled = true
		p.AgainBy(p.Now)
	}
	if unread != f.work.subagentsUnread {
		f.work.subagentsUnread = unread
		f.work.events++
	}
	f.Include(folds...)
}

func (s *subagentLogs[D]) keep(paths []string, decode func(path string) D) {
	known := s.logs
	s.logs = map[string]*Log[D]{}
	s.tooMany = len(paths) > mostSubagents
	for _, path := range paths[:min(len(paths), mostSubagents)] {
		log := known[path]
		if log == nil {
			log = NewLog(path, func(path string) D {
				records := decode(path)
				records.Folded().IsSubagent = true
				return records
			})
			log.window = longestLine
		}
		s.logs[path] = log
	}
}

// WorkReader is a Reader that can also read a conversation's work again, for a diff.
type WorkReader interface {
	// Work returns a fold that was told to KeepWork. A session with no record yet has an empty one.
	Work(ctx context.Context, a agent.Agent, all bool) (*Fold, error)
}

var _ WorkReader = LogReader(nil)

// Work implements WorkReader. It reads back no further than it needs.
func (decode LogReader) Work(ctx context.Context, a agent.Agent, all bool) (*Fold, error) {
	path, window := a.Local.Transcript, int64(longestLine)
	if all {
		window = wholeFile
	}
	for {
		records := decode(path)
		fold := records.Folded()
		fold.KeepWork(all)
		skipped, err := readWork(ctx, path, window, records)
		if err != nil {
			return nil, err
		}
		if fold.work.prompted || !skipped {
			return fold, decode.includeSubagents(ctx, path, fold)
		}
		window *= 8
	}
}

const wholeFile = math.MaxInt64 / 2

func (decode LogReader) includeSubagents(ctx context.Context, path string, parent *Fold) error {
	w := &parent.work
	read, size := map[string]bool{}, w.size
	for delegations := w.delegations; len(delegations) > 0; {
		paths := findSubagents(delegations, path, w.since)
		delegations = nil
		for _, path := range paths {
			if read[path] {
				continue
			}
			read[path] = true
			records := decode(path)
			sub := records.Folded()
			sub.IsSubagent = true
			sub.KeepWork(true)
			// They share the parent's room.
			sub.work.size = size
			if _, err := readWork(ctx, path, wholeFile, records); err != nil {
				return err
			}
			size = sub.work.size
			delegations = append(delegations, sub.work.delegations...)
			w.subagents = append(w.subagents, &Fold{work: work{deeds: sub.work.deeds, full: sub.work.full}})
		}
	}
	return nil
}

// readWork reads so many bytes at the end of a log, and reports whether there are more before them.
func readWork(ctx context.Context, path string, window int64, records Decoder) (skipped bool, err error) {
	const longestEdit = 16 << 20
	file := files.Tail{Path: path, Longest: longestEdit, PassedOver: func(start []byte) { takeStart(records, start[:startOfLine]) }}
	if document, is := records.(Document); is {
		return false, loadWhole(document)
	}
	err = file.Read(window, func() {}, func(line []byte) {
		if ctx.Err() == nil {
			records.Take(line)
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot read its transcript: %w", err)
	}
	return file.Skipped, ctx.Err()
}
