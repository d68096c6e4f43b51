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
	"perch/core/agent/action"
)

// done is the result of acting on an agent.
type done struct {
	summary
	ID   agent.ID `json:"id"`
	Name string   `json:"name"`
}

func did(a agent.Agent, sentence string) done {
	return done{summary{strings.TrimSpace(sentence)}, a.ID, a.Name}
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
	Message  string `json:"message" jsonschema:"The text, of up to 100 KB; it may have several lines"`
	WhenDone bool   `json:"when_done,omitempty" jsonschema:"Hold it until the present turn has finished well, then send it once. It is handed back to the person if that turn fails or is interrupted"`
	Cancel   bool   `json:"cancel,omitempty" jsonschema:"With an empty message: drop the message that is held or was handed back, and return it"`
}

type sent struct {
	done
	Queued    bool   `json:"queued" jsonschema:"The agent was working, and will come to the message"`
	Held      bool   `json:"held,omitempty" jsonschema:"perch holds the message until the turn has finished"`
	Cancelled string `json:"cancelled,omitempty" jsonschema:"The text that was dropped"`
}

func (s Service) send(ctx context.Context, in sendParams) (sent, error) {
	request := action.Request{Op: action.Send, Text: []byte(in.Message), Patience: steer.ServedPatience}
	switch {
	case in.Cancel && (in.WhenDone || in.Message != ""):
		return sent{}, errors.New("cancel takes an empty message, and no when_done")
	case in.Cancel:
		request.Op = action.Cancel
	case in.WhenDone:
		request.Op = action.Hold
	}
	a, result, err := s.steer(ctx, in.target, request)
	sentence := a.Name + " took the message."
	switch {
	case in.Cancel:
		sentence = "Dropped the message that was held for " + a.Name + "."
	case result.Held:
		sentence = "The message is held until " + a.Name + " has finished."
	case result.Queued:
		sentence = a.Name + " is working, and has queued the message."
	}
	return sent{did(a, sentence), result.Queued, result.Held, result.Text}, err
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
	a, result, err := s.steer(ctx, in.target, action.Request{Op: action.Answer, Fingerprint: in.Fingerprint, Numbers: in.Options, Text: []byte(in.Text)})
	sentence := fmt.Sprintf("Answered %s: %s", a.Name, spoken(strings.Join(result.Labels, ", "), detailWidth))
	if result.Prompt != nil {
		sentence += " Next it asks: " + sayPrompt(*result.Prompt)
	}
	return answered{did(a, sentence), result.Labels, result.Prompt}, err
}

type interrupted struct {
	done
	Withdrawn string `json:"withdrawn,omitempty" jsonschema:"The message that began the turn, if the agent had not started on it"`
}

func (s Service) interrupt(ctx context.Context, in target) (interrupted, error) {
	a, result, err := s.steer(ctx, in, action.Request{Op: action.Interrupt})
	return interrupted{did(a, "Interrupted "+a.Name+". Its session is still open."), result.Text}, err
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
	a, note, err := s.Actor.New(ctx, start.Request{Harness: in.Agent, Place: in.Place, Dir: in.Directory, Name: in.Name, Prompt: in.Prompt})
	return status{summary{strings.TrimSpace(fmt.Sprintf("Started %s in the folder %s. %s", a.Name, a.Folder(), note))}, a}, err
}
