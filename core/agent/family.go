package agent

import "slices"

// Member is an agent in a list that has children under their parents.
type Member struct {
	Agent
	// Twig is the lines that lead to it, and Stem those that pass on below it. Both are empty for the head of a family.
	Twig, Stem string
}

// Families puts children under their parents. A family stands where its first member did.
func Families(agents []Agent) []Member {
	byID := Index(agents)
	children, placed := map[ID][]ID{}, map[ID]bool{}
	for _, a := range agents {
		var parent ID
		for _, id := range Lineage(byID, a.ID) {
			if !placed[id] {
				placed[id] = true
				children[parent] = append(children[parent], id)
			}
			parent = id
		}
	}
	members := make([]Member, 0, len(agents))
	var walk func(parent ID, stem string)
	walk = func(parent ID, stem string) {
		for i, id := range children[parent] {
			m := Member{Agent: byID[id]}
			switch {
			case parent == "":
			case i == len(children[parent])-1:
				m.Twig = stem + "└ "
				m.Stem = stem + "  "
			default:
				m.Twig = stem + "├ "
				m.Stem = stem + "│ "
			}
			members = append(members, m)
			if id != "" {
				walk(id, m.Stem)
			}
		}
	}
	walk("", "")
	return members
}

// Index returns the agents by id.
func Index(agents []Agent) map[ID]Agent {
	byID := make(map[ID]Agent, len(agents))
	for _, a := range agents {
		byID[a.ID] = a
	}
	return byID
}

// Lineage returns an agent's listed ancestors, from the eldest down, and then itself.
func Lineage(byID map[ID]Agent, id ID) []ID {
	line := []ID{id}
	for {
		id = byID[id].Parent
		if _, listed := byID[id]; !listed || slices.Contains(line, id) {
			slices.Reverse(line)
			return line
		}
		line = append(line, id)
	}
}
