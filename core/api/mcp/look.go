package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/act"
	"perch/core/act/start"
	"perch/core/agent"
	"perch/core/sys/text"
)

const (
	defaultTurns = 4
	mostTurns    = 50
	// defaultWait, in seconds, is under the minute that most clients give a call.
	defaultWait = 45
	longestWait = 3600
	// longestDiff is about as much as clients pass on to a model.
	longestDiff = 64 << 10
)

type health struct {
	summary
	Version  string            `json:"version"`
	Agents   int               `json:"agents"`
	Places   []start.Readiness `json:"places"`
	Problems []agent.Problem   `json:"problems"`
}

func (s Service) smokeTest(ctx context.Context, _ struct{}) (health, error) {
	list, err := s.Actor.Feed.Now(ctx)
	if err != nil {
		return health{}, err
	}
	h := health{Version: s.Version, Agents: len(list.Current()), Places: s.Actor.Local.Launcher().Places(ctx), Problems: list.Problems}
	h.Summary = fmt.Sprintf("perch is working, and sees %s.", text.Count(h.Agents, "agent"))
	for _, place := range h.Places {
		if place.Ready {
			h.Summary += fmt.Sprintf(" %s is ready.", place.Kind)
		} else {
			h.Summary += fmt.Sprintf(" %s is not available.", place.Kind)
		}
	}
	h.Summary += sayProblems(list) + sayNotices(list, time.Now())
	return h, nil
}

type listParams struct {
	All bool `json:"all,omitempty" jsonschema:"Add hidden agents, such as those under ten seconds old"`
}

type listing struct {
	summary
	Agents   []agent.Agent   `json:"agents"`
	Problems []agent.Problem `json:"problems"`
	Quotas   []agent.Quota   `json:"quotas,omitempty" jsonschema:"How much of each account's usage limits is used"`
	You      agent.ID        `json:"you,omitempty" jsonschema:"The id of the agent that made this call, if one did"`
}

func (s Service) list(ctx context.Context, in listParams) (listing, error) {
	list, err := s.Actor.Feed.Now(ctx)
	var you agent.ID
	if callers := s.Actor.CallingAgents(list); len(callers) > 0 {
		you = callers[0].ID
	}
	if !in.All {
		list = list.Visible()
	}
	return listing{summary{sayList(list, time.Now())}, list.Agents, list.Problems, list.Quotas, you}, err
}

type status struct {
	summary
	Agent agent.Agent `json:"agent"`
}

func (s Service) status(ctx context.Context, in target) (status, error) {
	list, a, err := s.find(ctx, in, act.Resolve)
	return status{summary{sayStatus(list, a, time.Now())}, a}, err
}

type readParams struct {
	target
	Turns  int  `json:"turns,omitempty" jsonschema:"How many turns, from 1 to 50; 4 if left out"`
	Screen bool `json:"screen,omitempty" jsonschema:"Read its terminal's screen instead"`
}

type reading struct {
	status
	Turns  []agent.Turn `json:"turns,omitempty"`
	Screen string       `json:"screen,omitempty"`
}

func (s Service) read(ctx context.Context, in readParams) (out reading, err error) {
	if in.Turns < 0 || in.Turns > mostTurns {
		return out, fmt.Errorf("turns must be from 1 to %d", mostTurns)
	}
	out.status, err = s.status(ctx, in.target)
	if err != nil {
		return out, err
	}
	if in.Screen {
		screen, err := s.Actor.Peek(ctx, out.Agent)
		if err == nil {
			out.Screen = screen.Text()
		}
		return out, err
	}
	out.Turns, err = s.Actor.Read(ctx, out.Agent, cmp.Or(in.Turns, defaultTurns))
	out.Summary = sayTurns(out.Agent, out.Turns)
	return out, err
}

type diffParams struct {
	target
	All bool `json:"all,omitempty" jsonschema:"Cover its whole session"`
}

type edits struct {
	summary
	Diff  string   `json:"diff"`
	Notes []string `json:"notes,omitempty"`
}

func (s Service) diff(ctx context.Context, in diffParams) (out edits, err error) {
	_, a, err := s.find(ctx, in.target, act.Resolve)
	if err != nil {
		return out, err
	}
	patch, notes, err := s.Actor.Diff(ctx, a, in.All)
	if len(patch) > longestDiff {
		patch = patch[:strings.LastIndexByte(patch[:longestDiff], '\n')+1]
		notes = append(notes, fmt.Sprintf("The diff is cut at %d KB; `perch diff %s` prints all of it.", longestDiff>>10, a.ID))
	}
	out = edits{summary{a.Name + " has no edits to show."}, text.Block(patch), notes}
	if patch != "" {
		out.Summary = "These are the edits of " + a.Name + "."
	}
	out.Summary = strings.Join(append([]string{out.Summary}, notes...), " ")
	return out, err
}

type asking struct {
	summary
	agent.Prompt
}

func (s Service) prompt(ctx context.Context, in target) (asking, error) {
	_, a, err := s.find(ctx, in, act.Resolve)
	if err != nil {
		return asking{}, err
	}
	p, err := s.Actor.Prompt(ctx, a)
	if err != nil {
		return asking{}, fmt.Errorf("cannot read a prompt of %s: %s", a.Name, err.Error())
	}
	return asking{summary{a.Name + " asks: " + sayPrompt(p)}, p}, nil
}

type waitParams struct {
	target
	States  []agent.State `json:"states,omitempty" jsonschema:"Any of waiting, failed, done, working, idle, unknown, stopped and lost; waiting, failed, done and idle if left out"`
	Seconds float64       `json:"timeout_seconds,omitempty" jsonschema:"How long to wait, at most 3600; 45 if left out"`
}

type waited struct {
	status
	Reached bool `json:"reached" jsonschema:"False if the time ran out or the agent ended first"`
}

func (s Service) wait(ctx context.Context, in waitParams) (waited, error) {
	if len(in.States) == 0 {
		in.States = []agent.State{agent.Waiting, agent.Failed, agent.Done, agent.Idle}
	}
	for i, state := range in.States {
		in.States[i] = agent.State(strings.ToLower(string(state)))
		if !slices.Contains(agent.States(), in.States[i]) {
			return waited{}, fmt.Errorf("%.40q is not a state; the states are %v", state, agent.States())
		}
	}
	if in.Seconds < 0 || in.Seconds > longestWait {
		return waited{}, fmt.Errorf("timeout_seconds must be from 0 to %d", longestWait)
	}
	list, a, err := s.find(ctx, in.target, act.Resolve)
	if err != nil {
		return waited{}, err
	}
	if s.Actor.CalledBy(list, a.ID) {
		return waited{}, errors.New("an agent cannot wait for itself")
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(in.Seconds, defaultWait)*float64(time.Second)))
	defer cancel()
	a, err = act.Await(limited, s.Actor.Feed(limited), a, in.States)
	out := waited{status{summary{sayRow(list, a, time.Now())}, a}, err == nil}
	if errors.Is(err, context.DeadlineExceeded) {
		out.Summary = "The time ran out. " + out.Summary
	}
	return out, ctx.Err()
}
