package watch

import (
	"maps"
	"slices"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/text"
)

// overlaps finds the live agents that have changed the same files. A file is known by its path with the links followed,
// so each worktree has its own.
type overlaps struct {
	// changed holds each live agent's files as its records name them, and resolved each of those with its links followed.
	changed  map[agent.ID][]harness.ChangedFile
	resolved map[string]string
	reader   reader
	// found is nil when it must be worked out again.
	found map[agent.ID][]agent.Overlap
}

// markOverlaps fills in those of the sightings. It does more than compare only when some agent has made an edit, or has left.
func (w *Watcher) markOverlaps(sightings []harness.Sighting) {
	o := &w.overlaps
	changed := map[agent.ID][]harness.ChangedFile{}
	for _, s := range sightings {
		// A server may run a background agent that has no process of its own.
		live := s.PID != 0 && !s.State.Ended() || s.State == agent.Working || s.State == agent.Waiting
		if live && len(s.Changed) > 0 {
			changed[s.ID] = s.Changed
		}
	}
	if len(changed) < 2 {
		o.changed = nil
		return
	}
	if !maps.EqualFunc(changed, o.changed, slices.Equal) {
		o.changed = changed
		o.found = nil
		known := o.resolved
		w.read(&o.reader, "the files that agents have changed", func() func() {
			resolved := resolveAll(changed, known)
			return func() {
				o.resolved = resolved
				o.found = nil
			}
		})
	}
	if o.found == nil {
		o.found = o.find()
	}
	for i := range sightings {
		sightings[i].Overlaps = o.found[sightings[i].ID]
	}
}

func resolveAll(changed map[agent.ID][]harness.ChangedFile, known map[string]string) map[string]string {
	resolved := map[string]string{}
	for _, edited := range changed {
		for _, file := range edited {
			resolved[file.Path] = known[file.Path]
			if known[file.Path] == "" {
				resolved[file.Path] = files.Resolve(file.Path)
			}
		}
	}
	return resolved
}

func (o *overlaps) find() map[agent.ID][]agent.Overlap {
	editors := map[string]map[agent.ID]harness.ChangedFile{}
	for id, edited := range o.changed {
		for _, file := range edited {
			path := o.resolved[file.Path]
			if editors[path] == nil {
				editors[path] = map[agent.ID]harness.ChangedFile{}
			}
			editors[path][id] = file
		}
	}
	// Those have yet to be resolved.
	delete(editors, "")
	found := map[agent.ID][]agent.Overlap{}
	for _, path := range slices.Sorted(maps.Keys(editors)) {
		edits := editors[path]
		for _, other := range slices.Sorted(maps.Keys(edits)) {
			for id, edit := range edits {
				// A conversation that was forked, or is open twice, has the very same edit in two agents' records.
				if id != other && (edit != edits[other] || edit.ID == "") {
					found[id] = withOverlap(found[id], other, text.Inert(path))
				}
			}
		}
	}
	return found
}

func withOverlap(list []agent.Overlap, other agent.ID, file string) []agent.Overlap {
	i := slices.IndexFunc(list, func(o agent.Overlap) bool { return o.Agent == other })
	switch {
	case i < 0 && len(list) < agent.MostOverlaps:
		list = append(list, agent.Overlap{Agent: other, Files: []string{file}})
	case i >= 0 && len(list[i].Files) < agent.MostOverlaps:
		list[i].Files = append(list[i].Files, file)
	}
	return list
}
