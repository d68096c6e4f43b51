package ui

import (
	"slices"
	"strings"

	"perch/core/agent"
)

// row is an agent's place in the tree.
type row struct {
	agent.Member
	// context is set for one that is listed only as the parent of a match.
	context bool
}

// arrange puts children under their parents. A family stands where its most urgent member would.
// With a root, only that agent's family below it is listed.
func arrange(agents []agent.Agent, filter string, root agent.ID) []row {
	byID := agent.Index(agents)
	if head, listed := byID[root]; listed {
		head.Parent = ""
		byID[root] = head
	}
	words := strings.Fields(strings.ToLower(filter))
	var shown []agent.Agent
	for _, a := range agents {
		line := agent.Lineage(byID, a.ID)
		if !matches(a, words) || root != "" && line[0] != root {
			continue
		}
		for _, id := range line {
			shown = append(shown, byID[id])
		}
	}
	var rows []row
	for _, member := range agent.Families(shown) {
		rows = append(rows, row{Member: member, context: !matches(member.Agent, words)})
	}
	return rows
}

// matches leaves out the detail, so that a row does not come and go as its agent talks.
func matches(a agent.Agent, words []string) bool {
	about := strings.ToLower(strings.Join([]string{
		string(a.ID), a.Name, a.Title, a.Request, a.Window, a.Harness, string(a.State), string(a.Need), a.Cwd, a.Repo, a.Branch, a.Account, a.Machine, a.Place.String(),
	}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}
