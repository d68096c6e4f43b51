package mcp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"perch/core/act"
	"perch/core/act/start"
	"perch/core/act/steer"
	"perch/core/agent"
)

// done is the result of acting on an agent.
type done struct {
	told
	ID   agent.ID `json:"id"`
	Name string   `json:"name"`
}

func did(a agent.Agent, sentence string) done {
	return done{told{strings.TrimSpace(sentence)}, a.ID, a.Name}
}

func (s Service) open(ctx context.Context, in target) (done, error) {
	list, a, err := s.find(ctx, in, act.Resolve)
	if err != nil {
		return done{}, err
	}
	note, err := s.Actor.Open(ctx, list, a)
	return did(a, "Opened "+a.Name+". "+note), err
}

type sendParams struct {
	target
	Message string `json:"message" jsonschema:"The text, of up to 100 KB; it may have several lines"`
}

type sent struct {
	done
	Queued bool `json:"queued" jsonschema:"The agent was working, and will come to the message"`
}

func (s Service) send(ctx context.Context, in sendParams) (sent, error) {
	list, a, err := s.find(ctx, in.target, act.ResolveWhole)
	if err != nil {
		return sent{}, err
	}
	queued, err := s.Steerer.Send(ctx, list, a, steer.Message{Text: in.Message, Patience: steer.ServedPatience})
	if err != nil {
		return sent{}, err
	}
	if queued {
		return sent{did(a, a.Name+" is working, and has queued the message."), true}, nil
	}
	s.Feed.CatchUp(ctx, a)
	return sent{did(a, a.Name+" took the message."), false}, nil
}

type answerParams struct {
	target
	Fingerprint string `json:"fingerprint" jsonschema:"From read_claude_prompt; it fits that one prompt only"`
	Option      int    `json:"option,omitempty" jsonschema:"The number of the option to choose"`
	Options     []int  `json:"options,omitempty" jsonschema:"In place of option, the numbers to tick where the prompt has multiple set"`
	Text        string `json:"text,omitempty" jsonschema:"A free answer or the reason for a refusal, for an option that has takes_text set"`
}

type answered struct {
	done
	Chosen []string      `json:"chosen" jsonschema:"The labels of the chosen options"`
	Next   *agent.Prompt `json:"next,omitempty" jsonschema:"The following question of the same set, still to be answered"`
}

func (s Service) answer(ctx context.Context, in answerParams) (answered, error) {
	if (in.Option == 0) == (len(in.Options) == 0) {
		return answered{}, errors.New("give either option or options, with numbers from read_claude_prompt")
	}
	if in.Option != 0 {
		in.Options = []int{in.Option}
	}
	list, a, err := s.find(ctx, in.target, act.ResolveWhole)
	if err != nil {
		return answered{}, err
	}
	result, err := s.Steerer.Answer(ctx, list, a, steer.Answer{Fingerprint: in.Fingerprint, Numbers: in.Options, Text: in.Text})
	sentence := fmt.Sprintf("Answered %s: %s", a.Name, spoken(strings.Join(result.Labels, ", "), detailWidth))
	if result.Next != nil {
		sentence += " Next it asks: " + sayPrompt(*result.Next)
	} else if err == nil {
		s.Feed.CatchUp(ctx, a)
	}
	return answered{did(a, sentence), result.Labels, result.Next}, err
}

type interrupted struct {
	done
	Withdrawn string `json:"withdrawn,omitempty" jsonschema:"The message that began the turn, if the agent had not started on it"`
}

func (s Service) interrupt(ctx context.Context, in target) (interrupted, error) {
	list, a, err := s.find(ctx, in, act.ResolveWhole)
	if err != nil {
		return interrupted{}, err
	}
	withdrawn, err := s.Steerer.Interrupt(ctx, list, a)
	if err == nil {
		s.Feed.CatchUp(ctx, a)
	}
	return interrupted{did(a, "Interrupted "+a.Name+". Its session is still open."), withdrawn}, err
}

type launchParams struct {
	Directory string          `json:"directory" jsonschema:"The folder to work in: a full path, or one that starts with ~/"`
	Prompt    string          `json:"prompt,omitempty" jsonschema:"Its first instruction"`
	Name      string          `json:"name,omitempty" jsonschema:"A name to know it by: letters, digits, dots, dashes and underscores"`
	Place     agent.PlaceKind `json:"place,omitempty" jsonschema:"tmux, host, tuios or background; the first that is there if left out"`
	Agent     string          `json:"agent,omitempty" jsonschema:"The agent program; claude if left out"`
}

func (s Service) launch(ctx context.Context, in launchParams) (status, error) {
	// The server's own folder means nothing to its client.
	if !filepath.IsAbs(in.Directory) && in.Directory != "~" && !strings.HasPrefix(in.Directory, "~/") {
		return status{}, errors.New("directory must be a full path, or start with ~/")
	}
	a, note, err := s.Starter().New(ctx, start.Request{Harness: in.Agent, Place: in.Place, Dir: in.Directory, Name: in.Name, Prompt: in.Prompt})
	return status{told{strings.TrimSpace(fmt.Sprintf("Started %s in the folder %s. %s", a.Name, a.Folder(), note))}, a}, err
}
