package launch

import (
	_ "embed"
	"encoding/json"
	"os/exec"
	"strings"

	"perch/core/act/start"
	"perch/core/agent"
	"perch/tests/rig"
)

//go:embed testdata/client.cjs
var clientScript string

type args map[string]any

type request struct {
	Tool string `json:"tool,omitempty"`
	Args args   `json:"args,omitempty"`
}

// reply is what the client prints. Its fields are spelled out, since clients rely on them.
type reply struct {
	Thrown  string
	IsError bool
	Content []struct{ Text string }
	Data    struct {
		Summary, Fingerprint, Screen string
		Reached, Queued              bool
		You                          agent.ID
		Agent                        agent.Agent
		Chosen                       []string
		Options                      []agent.Option
		Places                       []start.Readiness
		Turns                        []agent.Turn
		Agents                       json.RawMessage
	} `json:"structuredContent"`
	Tools []struct {
		Name        string
		Annotations struct{ ReadOnlyHint, DestructiveHint bool }
		InputSchema struct{ Properties map[string]json.RawMessage }
	}
}

// sentence is the first text of a result, or the protocol's error.
func (r reply) sentence() string {
	if len(r.Content) == 0 {
		return r.Thrown
	}
	return r.Content[0].Text
}

// client is the TypeScript SDK's client, connected.
type client struct {
	w   *rig.World
	ask *json.Encoder
	got *json.Decoder
}

func clientCommand(w *rig.World, server ...string) rig.Cmd {
	script := rig.Home + "/client.cjs"
	w.WriteFile(script, clientScript)
	return rig.Command(append([]string{w.Tool("mcp-node"), script}, server...)...)
}

func connect(w *rig.World, server ...string) client {
	argv := clientCommand(w, server...).Argv
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = rig.Home
	cmd.Stderr = w.T.Output()
	in, err := cmd.StdinPipe()
	w.Check(err)
	out, err := cmd.StdoutPipe()
	w.Check(err)
	w.Check(cmd.Start())
	w.T.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	return client{w, json.NewEncoder(in), json.NewDecoder(out)}
}

func (c client) try(tool string, with args) (r reply) {
	c.w.T.Helper()
	c.w.Check(c.ask.Encode(request{tool, with}))
	c.w.Check(c.got.Decode(&r))
	return r
}

// call has to succeed, with those words in its sentence.
func (c client) call(tool string, with args, words string) reply {
	c.w.T.Helper()
	r := c.try(tool, with)
	if r.IsError || r.Data.Summary != r.sentence() || !strings.Contains(r.sentence(), words) {
		c.w.T.Fatalf("%s %v: want %q, got %+v", tool, with, words, r)
	}
	return r
}

func (c client) fails(tool string, with args, words string) {
	c.w.T.Helper()
	if r := c.try(tool, with); !r.IsError && r.Thrown == "" || !strings.Contains(r.sentence(), words) {
		c.w.T.Errorf("%s %v: want an error with %q, got %+v", tool, with, words, r)
	}
}
