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
	changed  map[agent.ID][]string
	resolved map[string]string
	reader   reader
	// found is nil when it must be worked out again.
	found map[agent.ID][]agent.Overlap
}

// markOverlaps fills in those of the sightings. It does more than compare only when some agent has changed a further file, or has left.
func (w *Watcher) markOverlaps(sightings []harness.Sighting) {
	o := &w.overlaps
	changed := map[agent.ID][]string{}
	for _, s := range sightings {
		if len(s.Changed) > 0 && s.PID != 0 && !s.State.Ended() {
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

func resolveAll(changed map[agent.ID][]string, known map[string]string) map[string]string {
	resolved := map[string]string{}
	for _, paths := range changed {
		for _, path := range paths {
			resolved[path] = known[path]
			if known[path] == "" {
				resolved[path] = files.Resolve(path)
			}
		}
	}
	return resolved
}

func (o *overlaps) find() map[agent.ID][]agent.Overlap {
	editors := map[string][]agent.ID{}
	for id, paths := range o.changed {
		for _, path := range paths {
			if file := o.resolved[path]; file != "" && !slices.Contains(editors[file], id) {
				editors[file] = append(editors[file], id)
			}
		}
	}
	found := map[agent.ID][]agent.Overlap{}
	for _, file := range slices.Sorted(maps.Keys(editors)) {
		ids := slices.Sorted(slices.Values(editors[file]))
		for _, id := range ids {
			for _, other := range ids {
				if other != id {
					found[id] = withOverlap(found[id], other, text.Inert(file))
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
