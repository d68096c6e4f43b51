package act

// This file says which agent a person means, and lets them name one.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/text"
)

// Resolver says which agent a query means: Resolve or ResolveWhole.
type Resolver func(list agent.Snapshot, query string) (agent.Agent, error)

// Resolve finds the agent to look at or go to. It takes what ResolveWhole does, the start of an id or a name, and words of the task.
func Resolve(list agent.Snapshot, query string) (agent.Agent, error) {
	if strings.TrimSpace(query) == "" {
		return agent.Agent{}, errors.New("name an agent; `perch ls` lists them")
	}
	found := firstMatches(list, query, wholeWays...)
	if len(found) == 0 {
		// A name comes before a folder, even by its start.
		found = firstMatches(list, query, startsName)
		if len(found) != 1 || !found[0].Live() || len(firstMatches(list, query, startsIDOrName)) > 1 {
			found = firstMatches(list, query, worksIn, startsIDOrName, hasTask)
		}
	}
	switch len(found) {
	case 0:
		return agent.Agent{}, fmt.Errorf("no agent matches %q; `perch ls --all` lists them", query)
	case 1:
		return found[0], nil
	}
	return agent.Agent{}, ambiguous(query, found)
}

// ResolveWhole finds the agent to type into or stop: by its id, its name, or the whole name of a repository or folder
// that holds no other live agent. Anything looser could come to mean another agent.
func ResolveWhole(list agent.Snapshot, query string) (agent.Agent, error) {
	a, err := Resolve(list, query)
	if err != nil || len(firstMatches(list, query, wholeWays...)) > 0 {
		return a, err
	}
	inFolder := firstMatches(list, query, worksIn)
	switch {
	case len(inFolder) == 0 && startsIDOrName(a, query):
		return agent.Agent{}, fmt.Errorf("%q is only the start of %s (%s); give the whole name or id", query, a.Name, a.ID)
	case len(inFolder) == 0:
		return agent.Agent{}, fmt.Errorf("%q is only words of the task of %s (%s); give its name or id", query, a.Name, a.ID)
	case !worksIn(a, query):
		// To look at one agent and type into another by the same word would mislead.
		return agent.Agent{}, ambiguous(query, append(inFolder, a))
	case len(inFolder) > 1:
		return agent.Agent{}, ambiguous(query, inFolder)
	}
	return a, nil
}

// ResolveToResume is ResolveWhole, but a folder means the agent that crashed there, if one did.
func ResolveToResume(list agent.Snapshot, query string) (agent.Agent, error) {
	crashed := list.Where(func(a agent.Agent) bool {
		return a.State == agent.Lost && a.Outstanding() && onMachine(hasFolder)(a, query)
	})
	switch {
	case len(crashed) == 0, len(firstMatches(list, query, wholeWays...)) > 0:
		return ResolveWhole(list, query)
	case len(crashed) > 1:
		return agent.Agent{}, ambiguous(query, crashed)
	}
	return crashed[0], nil
}

// match is one way in which a query can mean an agent.
type match func(a agent.Agent, query string) bool

// wholeWays are those of ids and names, the surest first.
var wholeWays = []match{
	sameID,
	onMachine(func(a agent.Agent, name string) bool { return a.Name == name }),
	onMachine(func(a agent.Agent, name string) bool { return strings.EqualFold(a.Name, name) }),
	onMachine(agent.Agent.Holds),
}

// firstMatches returns the agents of the first way that finds any. What has ended gives way to what has not.
func firstMatches(list agent.Snapshot, query string, ways ...match) []agent.Agent {
	for _, matches := range ways {
		found := list.Where(func(a agent.Agent) bool { return matches(a, query) })
		if slices.ContainsFunc(found, agent.Agent.Live) {
			return slices.DeleteFunc(found, func(a agent.Agent) bool { return !a.Live() })
		}
		if current := (agent.Snapshot{Agents: found}).Current(); len(current) > 0 {
			return current
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// sameID also takes the ids that the agent's own program prints. Another machine could choose one that outranks a name here.
func sameID(a agent.Agent, query string) bool {
	return string(a.ID) == query || a.SessionID == query && !a.Remote() || a.Local.Job != nil && a.Local.Job.ID == query
}

// onMachine also takes the query with @ and the agent's machine after it.
func onMachine(matches match) match {
	return func(a agent.Agent, query string) bool {
		at := strings.LastIndex(query, "@")
		return matches(a, query) || a.Remote() && at >= 0 && strings.EqualFold(query[at+1:], a.Machine) && matches(a, query[:at])
	}
}

var worksIn = onMachine(func(a agent.Agent, folder string) bool {
	return a.Live() && hasFolder(a, folder)
})

func hasFolder(a agent.Agent, folder string) bool {
	return a.Repo != "" && strings.EqualFold(a.Repo, folder) || a.Cwd != "" && strings.EqualFold(filepath.Base(a.Cwd), folder)
}

func startsName(a agent.Agent, query string) bool {
	return strings.HasPrefix(strings.ToLower(a.Name), strings.ToLower(query))
}

func startsIDOrName(a agent.Agent, query string) bool {
	return startsName(a, query) || strings.HasPrefix(strings.ToLower(string(a.ID)), strings.ToLower(query))
}

// hasTask wants each word of the query at the start of a word of the task or the title, in any order.
func hasTask(a agent.Agent, query string) bool {
	about, wanted := text.Words(a.Request+" "+a.Title), text.Words(query)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(start string) bool {
		return !slices.ContainsFunc(about, func(word string) bool { return strings.HasPrefix(word, start) })
	})
}

func ambiguous(query string, candidates []agent.Agent) error {
	const taskWidth = 40
	var lines strings.Builder
	for _, a := range candidates {
		lines.WriteString(strings.TrimRight(fmt.Sprintf("\n  %s  %s  %s  %s  %s", a.ID, a.Name, a.State, a.Cwd, text.Cut(a.Task(), taskWidth)), " "))
	}
	return fmt.Errorf("%q matches %d agents; give the id of one:%s", query, len(candidates), &lines)
}

// rename gives an agent a name of the person's choice. It keeps its earlier names, so that no script's words come to mean another agent.
func (l Local) rename(ctx context.Context, a agent.Agent, name string) error {
	if err := agent.CheckName(name); err != nil {
		return err
	}
	list, err := l.Feed.Now(ctx)
	if err != nil {
		return err
	}
	var taken error
	err = l.State.Update(func(s *state.State) {
		taken = checkFree(list, s, a, name)
		if taken != nil {
			return
		}
		naming := s.Names[a.ID]
		naming.Name = name
		naming.Renamed = time.Now().UTC()
		naming.InProgram = cmp.Or(a.Local.NameInProgram, naming.InProgram)
		naming.Harness = a.Harness
		naming.Conversation = state.ConversationOf(a)
		naming.Hold(agent.KeyOf(a.Name))
		naming.Hold(agent.KeyOf(name))
		s.SetNaming(a.ID, naming)
	})
	return cmp.Or(taken, err)
}

// checkFree refuses a name that means another live agent. What is stored may be newer than the list.
func checkFree(list agent.Snapshot, stored *state.State, a agent.Agent, name string) error {
	inFolder := firstMatches(list, name, worksIn)
	for _, other := range list.Agents {
		switch {
		case other.ID == a.ID:
		case sameID(other, name):
			return fmt.Errorf("%q is the id of another agent; choose another name", name)
		case !other.Live():
		case strings.EqualFold(other.Name, name):
			return fmt.Errorf("the name %q is taken by the agent %s in %s; choose another", name, other.ID, other.Cwd)
		case other.Holds(name), slices.Contains(stored.Names[other.ID].Held, agent.KeyOf(name)):
			return fmt.Errorf("the name %q is taken: the agent %s had it, and answers to it until it ends; choose another", name, other.ID)
		case len(inFolder) == 1 && inFolder[0].ID == other.ID && !a.Holds(name):
			return fmt.Errorf("the name %q is taken: it means %s, the one agent in that folder; choose another", name, other.ID)
		}
	}
	return nil
}

// AwaitName waits a moment for the list to show an agent's new name, so that a script's next command can use it.
func (x Actor) AwaitName(ctx context.Context, a agent.Agent, name string) {
	x.Feed.until(ctx, listLag, a, func(a agent.Agent) bool { return a.Name == name })
}
