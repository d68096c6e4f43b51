package ui

import (
	"slices"
	"strings"

	"perch/core/agent"
)

// row is an agent's place in the tree.
type row struct {
	agent.Agent
	// branch is the lines that lead to it, and stem those that pass on below it.
	branch, stem string
	// context is set for one that is listed only as the parent of a match.
	context bool
}

// arrange puts children under their parents. A family stands where its most urgent member would.
// With a root, only that agent's family below it is listed.
func arrange(agents []agent.Agent, filter string, root agent.ID) []row {
	byID := make(map[agent.ID]agent.Agent, len(agents))
	for _, a := range agents {
		byID[a.ID] = a
	}
	words := strings.Fields(strings.ToLower(filter))
	children, placed := map[agent.ID][]agent.ID{}, map[agent.ID]bool{}
	for _, a := range agents {
		line := lineage(byID, a.ID, root)
		if !matches(a, words) || root != "" && line[0] != root {
			continue
		}
		var parent agent.ID
		for _, id := range line {
			if !placed[id] {
				placed[id] = true
				children[parent] = append(children[parent], id)
			}
			parent = id
		}
	}
	var rows []row
	var walk func(parent agent.ID, stem string)
	walk = func(parent agent.ID, stem string) {
		for i, id := range children[parent] {
			r := row{Agent: byID[id], context: !matches(byID[id], words)}
			switch {
			case parent == "":
			case i == len(children[parent])-1:
				r.branch = stem + "└ "
				r.stem = stem + "  "
			default:
				r.branch = stem + "├ "
				r.stem = stem + "│ "
			}
			rows = append(rows, r)
			walk(id, r.stem)
		}
	}
	walk("", "")
	return rows
}

// lineage returns an agent's listed ancestors, from the root or the eldest down, and then itself.
func lineage(byID map[agent.ID]agent.Agent, id, root agent.ID) []agent.ID {
	line := []agent.ID{id}
	for id != root {
		id = byID[id].Parent
		if _, listed := byID[id]; !listed || slices.Contains(line, id) {
			break
		}
		line = append(line, id)
	}
	slices.Reverse(line)
	return line
}

// matches leaves out the detail, so that a row does not come and go as its agent talks.
func matches(a agent.Agent, words []string) bool {
	about := strings.ToLower(strings.Join([]string{
		string(a.ID), a.Name, a.Title, a.Harness, string(a.State), string(a.Need), a.Cwd, a.Repo, a.Branch, a.Account, a.Machine, a.Place.String(),
	}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}
