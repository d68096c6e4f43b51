package remote

import (
	"time"

	"perch/core/agent"
)

// RelayCommand is the command that reads one Request from standard input, and prints one Reply.
// The two machines may run different releases, so fields and operations are only ever added.
const RelayCommand = "relay"

// LongestRequest leaves room for the longest text with every byte escaped.
const LongestRequest = 8 * agent.MaxText

// Op is what a request asks for.
type Op string

// The operations.
const (
	OpPeek      Op = "peek"
	OpRead      Op = "read"
	OpPrompt    Op = "prompt"
	OpAnswer    Op = "answer"
	OpDecide    Op = "decide"
	OpSend      Op = "send"
	OpInterrupt Op = "interrupt"
	OpStop      Op = "stop"
	OpSee       Op = "see"
	OpMute      Op = "mute"
	OpForget    Op = "forget"
	OpResume    Op = "resume"
	OpViewers   Op = "viewers"
	OpShow      Op = "show"
)

// Request is one action on one agent. Each operation reads only its own fields.
type Request struct {
	Op    Op       `json:"op"`
	Agent agent.ID `json:"agent"`
	// Text is bytes, so that the gate there judges it exactly as it was given.
	Text        []byte          `json:"text,omitempty"`
	Raw         bool            `json:"raw,omitempty"`
	Turns       int             `json:"turns,omitempty"`
	Fingerprint string          `json:"fingerprint,omitempty"`
	Numbers     []int           `json:"numbers,omitempty"`
	Dialogs     bool            `json:"dialogs,omitempty"`
	Barred      string          `json:"barred,omitempty"`
	WaitID      string          `json:"wait_id,omitempty"`
	Call        agent.Call      `json:"call,omitzero"`
	Allow       bool            `json:"allow,omitempty"`
	Grace       time.Duration   `json:"grace,omitempty"`
	Muted       bool            `json:"muted,omitempty"`
	Place       agent.PlaceKind `json:"place,omitempty"`
	Viewer      Viewer          `json:"viewer,omitzero"`
	// Since is that of the state which was seen, by the clock of the agent's machine.
	Since time.Time `json:"since,omitzero"`
}

// Reply is how a request went.
type Reply struct {
	Version int    `json:"version"`
	Error   string `json:"error,omitempty"`
	// Refused marks an error as a guard's.
	Refused bool `json:"refused,omitempty"`
	// Text is a withdrawn message, or a note.
	Text    string       `json:"text,omitempty"`
	Screen  string       `json:"screen,omitempty"`
	Turns   []agent.Turn `json:"turns,omitempty"`
	Prompt  *Prompt      `json:"prompt,omitempty"`
	Labels  []string     `json:"labels,omitempty"`
	Queued  bool         `json:"queued,omitempty"`
	Forced  bool         `json:"forced,omitempty"`
	Place   agent.Place  `json:"place,omitzero"`
	Viewers []Viewer     `json:"viewers,omitempty"`
}

// Prompt is a prompt with the effect of each option, which the menu goes by.
type Prompt struct {
	agent.Prompt
	Effects []agent.Effect `json:"effects"`
}

// PromptOf returns nil for nil.
func PromptOf(p *agent.Prompt) *Prompt {
	if p == nil {
		return nil
	}
	sent := &Prompt{Prompt: *p}
	for _, o := range p.Options {
		sent.Effects = append(sent.Effects, o.Effect)
	}
	return sent
}

// Viewer is a terminal that leads to an agent, by what another machine could know it by.
type Viewer struct {
	// Door is the token of the `perch attach` that it runs.
	Door string `json:"door,omitempty"`
	// Connection is its SSH_CONNECTION.
	Connection string `json:"connection,omitempty"`
}
