package act

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"perch/core/agent"
)

// Resolve finds the agent that a person means: by id or name, or by a prefix that only one has.
func Resolve(list agent.Snapshot, query string) (agent.Agent, error) {
	hasPrefix := func(s, prefix string) bool { return strings.HasPrefix(strings.ToLower(s), strings.ToLower(prefix)) }
	return resolve(list, query, sameID, named(equal), named(strings.EqualFold), func(a agent.Agent, query string) bool {
		return hasPrefix(string(a.ID), query) || hasPrefix(a.Name, query)
	})
}

// ResolveWhole is Resolve for whatever types or stops: a prefix could come to mean another agent.
func ResolveWhole(list agent.Snapshot, query string) (agent.Agent, error) {
	a, err := Resolve(list, query)
	if err == nil && !sameID(a, query) && !named(strings.EqualFold)(a, query) {
		return agent.Agent{}, fmt.Errorf("%q is only the start of %s (%s); give the whole name or id", query, a.Name, a.ID)
	}
	return a, err
}

type match func(a agent.Agent, query string) bool

func equal(a, b string) bool { return a == b }

// sameID also takes the ids that the agent's own program prints. Another machine could choose one that outranks a name here.
func sameID(a agent.Agent, query string) bool {
	return string(a.ID) == query || a.SessionID == query && !a.Remote() || a.Local.Job != nil && a.Local.Job.ID == query
}

func named(same func(a, b string) bool) match {
	return func(a agent.Agent, query string) bool {
		return same(a.Name, query) || a.Remote() && same(a.Name+"@"+a.Machine, query)
	}
}

func resolve(list agent.Snapshot, query string, ways ...match) (agent.Agent, error) {
	if strings.TrimSpace(query) == "" {
		return agent.Agent{}, errors.New("name an agent; `perch ls` lists them")
	}
	for _, matches := range ways {
		found := slices.DeleteFunc(slices.Clone(list.Agents), func(a agent.Agent) bool { return !matches(a, query) })
		// What has ended gives way to a namesake that has not.
		if current := slices.DeleteFunc(slices.Clone(found), func(a agent.Agent) bool { return a.Group == agent.GroupEarlier }); len(current) > 0 {
			found = current
		}
		switch len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return agent.Agent{}, ambiguous(query, found)
		}
	}
	return agent.Agent{}, fmt.Errorf("no agent matches %q; `perch ls --all` lists them", query)
}

func ambiguous(query string, candidates []agent.Agent) error {
	var lines strings.Builder
	for _, a := range candidates {
		fmt.Fprintf(&lines, "\n  %s  %s  %s  %s", a.ID, a.Name, a.State, a.Cwd)
	}
	return fmt.Errorf("%q matches %d agents; give the id of one:%s", query, len(candidates), &lines)
}
