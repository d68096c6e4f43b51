package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

const (
	longestReply = 2 << 20
	mostOptions  = 50
	// callLimit covers the slowest action, which is waiting for a resumed agent to start.
	callLimit = 90 * time.Second
	// DoorFlag gives `perch attach` a token, by which both machines know the terminal that it runs in.
	DoorFlag = "door"
)

// Client acts on the agents of other machines. It is safe for concurrent use.
type Client struct {
	Runner   Runner
	Settings *config.File
}

// machineOf takes the way there from this machine's settings, and never from the row.
func (c Client) machineOf(a agent.Agent) (machine, error) {
	remotes := c.Settings.Current().Remotes
	i := slices.IndexFunc(remotes, func(r config.Remote) bool { return r.Name == a.Machine })
	if i < 0 || !isWord(string(a.Local.Remote.ID)) {
		return machine{}, fmt.Errorf("the settings have no remote called %s", a.Machine)
	}
	return machine{Remote: remotes[i], offPath: a.Local.Remote.OffPath}, nil
}

// Attach returns the command that shows an agent in this terminal. Door is a token of letters and digits.
func (c Client) Attach(a agent.Agent, door string) (run.Command, error) {
	m, err := c.machineOf(a)
	if err != nil {
		return run.Command{}, err
	}
	return run.Command{Argv: m.argv(true, "attach", string(a.Local.Remote.ID), "--"+DoorFlag, door)}, nil
}

// Attaches returns the agent and the token of a command line that Attach made.
func Attaches(argv []string) (id agent.ID, door string, ok bool) {
	if n := len(argv); n > 4 && argv[n-4] == "attach" && argv[n-2] == "--"+DoorFlag {
		return agent.ID(argv[n-3]), argv[n-1], true
	}
	return "", "", false
}

// Call has an agent's machine carry out a request, once. The reply is safe to print, but for the colours in its Screen, which is for a grid.
func (c Client) Call(ctx context.Context, a agent.Agent, r Request) (Reply, error) {
	m, err := c.machineOf(a)
	if err != nil {
		return Reply{}, err
	}
	if len(r.Text) > agent.MaxText {
		return Reply{}, agent.Refuse("the text is over the limit of %d KB", agent.MaxText>>10)
	}
	r.Agent = a.Local.Remote.ID
	reply, err := m.exchange(ctx, c.Runner, r)
	if err != nil {
		if slices.Contains([]Op{OpAnswer, OpDecide, OpSend, OpInterrupt, OpStop}, r.Op) && !errors.Is(err, errMissing) && !errors.Is(err, errOlder) {
			err = fmt.Errorf("%w. It may have been done all the same, so look before you try again", err)
		}
		return Reply{}, fmt.Errorf("%s: %w", Source(m.Name), err)
	}
	// Its advice names the agent by the id that it has there.
	reason := strings.ReplaceAll(line(reply.Error, 1000), string(r.Agent), string(a.ID))
	switch {
	case reply.Refused:
		return Reply{}, agent.Refuse("%s", reason)
	case reply.Error != "":
		return Reply{}, errors.New(reason)
	case r.Op == OpPrompt && reply.Prompt == nil, reply.Prompt != nil && !isWord(reply.Prompt.Fingerprint):
		return Reply{}, fmt.Errorf("%s: %w", Source(m.Name), errNoReply)
	}
	reply.clean()
	return reply, nil
}

var errNoReply = errors.New("it sent something that is not perch's reply")

func (m machine) exchange(ctx context.Context, runner Runner, r Request) (reply Reply, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, run.ErrTimeout)
	defer cancel()
	request, err := json.Marshal(r)
	if err != nil {
		return reply, err
	}
	cmd, stderr, err := m.prepare(ctx, runner, RelayCommand)
	if err != nil {
		return reply, err
	}
	stdout := &capped{limit: longestReply}
	cmd.Stdin, cmd.Stdout = bytes.NewReader(request), stdout
	ended := cmd.Run()
	// A shell's start-up files may have printed something first.
	output := bytes.TrimSpace(stdout.kept)
	switch err := json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &reply); {
	case stdout.over:
		return Reply{}, errTooMuch
	case err == nil && reply.Version > 0:
		return reply, nil
	case ctx.Err() != nil:
		return Reply{}, context.Cause(ctx)
	case ended != nil:
		return Reply{}, m.explain(ended, string(stderr.kept))
	}
	return Reply{}, errNoReply
}

func (r *Reply) clean() {
	r.Text, r.Screen, r.Place = text.Block(r.Text), cleanScreen(r.Screen), cleanPlace(r.Place)
	lines(r.Labels)
	for i := range r.Turns {
		turn := &r.Turns[i]
		if turn.Text, turn.At = text.Block(turn.Text), utc(turn.At); turn.Role != agent.User {
			turn.Role = agent.Assistant
		}
		lines(turn.Tools)
	}
	if p := r.Prompt; p != nil {
		p.Text, p.Command, p.Options = text.Block(p.Text), text.Block(p.Command), p.Options[:min(len(p.Options), mostOptions)]
		for i := range p.Options {
			o := &p.Options[i]
			if o.Label, o.Description = text.Line(o.Label), text.Line(o.Description); i < len(p.Effects) {
				o.Effect = p.Effects[i]
			}
		}
	}
}

func lines(all []string) {
	for i := range all {
		all[i] = text.Line(all[i])
	}
}

// mostScreenRows is more than any terminal has.
const mostScreenRows = 500

// cleanScreen leaves what a styled screen is made of: rows of text, and colours. Any other sequence could have
// a grid clear or fill itself at every few bytes, for hours.
func cleanScreen(screen string) string {
	colourOrText := regexp.MustCompile(`\x1b\[[0-9;:]*m|\x1b|[^\x1b]+`)
	screen = colourOrText.ReplaceAllStringFunc(screen, func(part string) string {
		if len(part) > 1 && part[0] == '\x1b' {
			return part
		}
		return text.Block(part)
	})
	rows := strings.Split(screen, "\n")
	return strings.Join(rows[max(len(rows)-mostScreenRows, 0):], "\n")
}
