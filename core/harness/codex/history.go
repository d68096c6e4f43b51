package codex

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

const rolloutSuffix = ".jsonl"

// base is where the conversation before a rollout is, if a rollback or a fork began that.
type base struct {
	// ID ends the name of a rollout, of which the bytes up to End count.
	ID  string `json:"thread_id"`
	End int64  `json:"end_byte_offset"`
}

// rolloutsNamed returns the rollouts of any day that have the id in their names.
func rolloutsNamed(homeDir, id string) (paths []string) {
	if !isThreadID(id) {
		return nil
	}
	found, _ := fs.Glob(os.DirFS(homeDir), "sessions/*/*/*/rollout-*"+id+"*"+rolloutSuffix) // the pattern is valid
	for _, path := range found {
		paths = append(paths, filepath.Join(homeDir, path))
	}
	return paths
}

// idsOf reads the name of a rollout: rollout-TIME-THREAD.jsonl, or after a rollback rollout-TIME-THREAD_REVISION.jsonl.
func idsOf(path string) (thread, revision string) {
	name, revision, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), rolloutSuffix), "_")
	return name[max(len(name)-idLength, 0):], revision
}

// revisedAt is when a rollback began that rollout, and zero for any other.
func revisedAt(path string) time.Time {
	if _, revision := idsOf(path); isThreadID(revision) {
		return timeInID(revision)
	}
	return time.Time{}
}

// reader gives a conversation as it stands, which may lie in several rollouts.
type reader struct{}

var _ harness.Reader = reader{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	const mostRollouts = 100
	path := a.Local.Transcript
	turns, err := harness.LogReader(spec.Decode).Turns(ctx, a, n)
	for i := 0; i < mostRollouts && err == nil && path != "" && len(turns) < n; i++ {
		var earlier []agent.Turn
		path, earlier = turnsBefore(path)
		turns = append(earlier, turns...)
		err = ctx.Err()
	}
	return turns[max(len(turns)-n, 0):], err
}

// turnsBefore returns the rollout that this one goes on from, if it is still there, and the turns that were kept of it.
func turnsBefore(path string) (basePath string, turns []agent.Turn) {
	const window = 32 << 20
	opening := newRollout(path)
	harness.EachAtStart(path, harness.FirstWindow, opening.Take)
	paths := rolloutsNamed(filepath.Join(path, "../../../../.."), opening.base.ID)
	at := slices.IndexFunc(paths, func(path string) bool {
		thread, revision := idsOf(path)
		return cmp.Or(revision, thread) == opening.base.ID
	})
	if at < 0 || opening.base.End <= 0 {
		return "", nil
	}
	file, _, err := files.Open(paths[at])
	if err != nil {
		return "", nil
	}
	defer file.Close()
	records := newRollout(paths[at])
	records.KeepTurns()
	start := max(opening.base.End-window, 0)
	if files.EachLine(io.NewSectionReader(file, start, opening.base.End-start), records.Take) != nil || start > 0 {
		return "", records.Turns
	}
	return paths[at], records.Turns
}
