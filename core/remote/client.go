package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/store/config"
	"perch/core/sys/run"
)

const (
	longestReply = 2 << 20
	longestDiff  = 48 << 20
	// callLimit covers the slowest action, which is waiting for a resumed agent to start.
	callLimit = 90 * time.Second
	// storeTimeout is how long a machine gets to store what was seen, muted or forgotten.
	storeTimeout = 20 * time.Second
	// DoorFlag gives `perch attach` a token, by which both machines know the terminal that it runs in.
	DoorFlag = "door"
)

// Client acts on the agents of other machines. It is safe for concurrent use.
type Client struct {
	Runner   Runner
	Settings *config.File
}

var _ action.Machine = Client{}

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

// Do has an agent's machine carry out a request, once.
func (c Client) Do(ctx context.Context, a agent.Agent, r action.Request) (none action.Result, err error) {
	m, err := c.machineOf(a)
	if err != nil {
		return none, err
	}
	if len(r.Text) > agent.MaxText {
		return none, agent.Refuse("the text is over the limit of %d KB", agent.MaxText>>10)
	}
	reply, err := m.exchange(ctx, c.Runner, Request{Request: r, Agent: a.Local.Remote.ID})
	if err != nil {
		if r.Op.Steers() && !errors.Is(err, errMissing) && !errors.Is(err, errOlder) {
			err = fmt.Errorf("%w. It may have been done all the same, so look before you try again", err)
		}
		return none, fmt.Errorf("%s: %w", Source(m.Name), err)
	}
	// Its advice names the agent by the id that it has there.
	reason := strings.ReplaceAll(line(reply.Error, 1000), string(a.Local.Remote.ID), string(a.ID))
	switch {
	case reply.Refused:
		return none, agent.Refuse("%s", reason)
	case reply.Error != "":
		return none, errors.New(reason)
	case r.Op == action.Prompt && reply.Asked == nil, reply.Asked != nil && !isWord(reply.Asked.Fingerprint):
		return none, fmt.Errorf("%s: %w", Source(m.Name), errNoReply)
	}
	result := reply.cleanResult()
	if r.Op == action.Resume {
		// The rest of its new row comes by the link.
		result.Row = a
		result.Row.State = agent.Unknown
		result.Row.Group = agent.GroupIdle
		result.Row.Place = result.Place
	}
	return result, nil
}

var errNoReply = errors.New("it sent something that is not perch's reply")

func (m machine) exchange(ctx context.Context, runner Runner, r Request) (reply Reply, err error) {
	limit := callLimit
	if r.Op.OnlyStores() {
		limit = storeTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, run.ErrTimeout)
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
	if r.Op == action.Diff {
		stdout.limit = longestDiff
	}
	cmd.Stdin = bytes.NewReader(request)
	cmd.Stdout = stdout
	ended := cmd.Run()
	switch err := json.NewDecoder(bytes.NewReader(withoutPreamble(stdout.kept))).Decode(&reply); {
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
