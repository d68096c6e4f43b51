package codex

// This file reads a rollout's edits, commands and subagents. Those of a script have the same records as any other.

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// change is what a patch did to one file. One that is added or deleted comes whole.
type change struct {
	Type    string `json:"type"`
	Content string `json:"content"`
	Diff    string `json:"unified_diff"`
	MovedTo string `json:"move_path"`
}

func (r *rollout) takeWork(at time.Time, done item) {
	switch {
	case done.Type == "FileChange" && done.Status == "completed":
		for _, path := range slices.Sorted(maps.Keys(done.Changes)) {
			r.takeChange(harness.Edit{At: at, ID: done.ID, Path: path}, done.Changes[path], done.Stdout)
		}
	case done.Type == "CommandExecution" && done.Status != "declined" && done.Source != "user_shell":
		r.CommandRan(at, done.ID, done.ExitCode != 0)
		r.CommandPrinted(at, strings.Join(done.Command, " "), done.Output)
	}
	for _, id := range append(done.Receivers, done.Subagent) {
		if !isThreadID(id) {
			continue
		}
		for _, day := range daysOf(timeInID(id)) {
			r.Delegated(r.sessions, day+"/rollout-*"+id+rolloutSuffix)
		}
	}
}

func (r *rollout) takeChange(e harness.Edit, c change, report string) {
	switch c.Type {
	case "add":
		// Codex 0.177 says "add" also where the file was there. Only a patch that deletes it first tells of that.
		e.After = c.Content
		e.MayReplace = true
		e.Created = !slices.ContainsFunc(strings.Split(report, "\n"), func(line string) bool {
			name, deleted := strings.CutPrefix(line, "D ")
			return deleted && strings.HasSuffix(e.Path, name) && strings.Contains(report, "\nA "+name+"\n")
		})
		r.FileWritten(e)
		return
	case "delete":
		e.Deleted = true
		e.Before = c.Content
	default:
		e.Patch = c.Diff
		e.Opaque = c.Type != "update"
	}
	if c.MovedTo != "" {
		e.From = e.Path
		e.Path = c.MovedTo
	}
	r.FileEdited(e)
}

// daysOf returns the folders that a rollout made then may be in, whatever the time zone.
func daysOf(made time.Time) (days []string) {
	const farthestZone = 14 * time.Hour
	for _, offset := range []time.Duration{0, -farthestZone, farthestZone} {
		if day := made.UTC().Add(offset).Format("2006/01/02"); !slices.Contains(days, day) {
			days = append(days, day)
		}
	}
	return days
}

func sessionsOf(rolloutPath string) string { return filepath.Join(rolloutPath, "../../../..") }

var _ harness.WorkReader = reader{}

// Work implements harness.WorkReader.
func (reader) Work(ctx context.Context, a agent.Agent, all bool) (*harness.Fold, error) {
	thread, revision := idsOf(a.Local.Transcript)
	return harness.LogReader(func(path string) harness.Decoder {
		records := newRollout(path)
		// A rollback begins a new rollout, and leaves the files as the earlier ones made them.
		if all && revision != "" && isThreadID(thread) {
			records.Delegated(records.sessions, "*/*/*/rollout-*"+thread+"*"+rolloutSuffix)
		}
		return records
	}).Work(ctx, a, all)
}
