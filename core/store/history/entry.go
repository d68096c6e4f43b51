// Package history is the record of what agents did, which `perch log` and the menu show.
package history

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/sys/text"
)

// Kind is what happened.
type Kind string

// The kinds.
const (
	// Started is a new agent.
	Started Kind = "started"
	// Found was running before perch looked.
	Found Kind = "found"
	// Waiting is the start of a wait. Waited is its end, and stands for both in a report.
	Waiting Kind = "waiting"
	Waited  Kind = "waited"
	// Answered is an answer that was given through perch.
	Answered Kind = "answered"
	// Finished and Failed end a turn.
	Finished Kind = "finished"
	Failed   Kind = "failed"
	// Stopped and Lost are the states of those names. Gone is an end that perch did not see.
	Stopped Kind = "stopped"
	Lost    Kind = "lost"
	Gone    Kind = "gone"

	// switched notes an agent's new session.
	switched Kind = "switched"
	// recordingOn and recordingOff enclose the time in which a perch was recording. A kill leaves out the second.
	recordingOn  Kind = "recording_on"
	recordingOff Kind = "recording_off"
)

// Ends reports whether the agent is no more.
func (k Kind) Ends() bool { return k == Stopped || k == Lost || k == Gone }

// Entry is one thing that happened. Its JSON is a contract, and its text is clean and masked.
type Entry struct {
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	Subject
	// Detail is what it wanted, its error, or the first line of its reply.
	Detail string     `json:"detail,omitempty"`
	Need   agent.Need `json:"need,omitempty"`
	WaitID string     `json:"wait_id,omitempty"`
	// Seconds is how long the wait or the turn took. AtLeast is set when perch did not see its end.
	Seconds float64 `json:"seconds,omitempty"`
	AtLeast bool    `json:"at_least,omitempty"`
	// Command is what a wait was about, if that is known exactly, holds no secret, and the records tell of no refusal.
	Command string        `json:"command,omitempty"`
	Refused bool          `json:"refused,omitempty"`
	Receipt agent.Receipt `json:"receipt,omitzero"`
	// Answer is the choice, and Via the part of perch that took it.
	Answer string `json:"answer,omitempty"`
	Via    string `json:"via,omitempty"`

	// Private is stored, and left out of reports.
	Private Private `json:"private,omitzero"`
}

// Subject is the agent that an entry is about. Its fields are those of a row.
type Subject struct {
	Agent     agent.ID `json:"agent,omitempty"`
	Name      string   `json:"name,omitempty"`
	Title     string   `json:"title,omitempty"`
	Harness   string   `json:"harness,omitempty"`
	SessionID string   `json:"session_id,omitempty"`
	Cwd       string   `json:"cwd,omitempty"`
	Repo      string   `json:"repo,omitempty"`
	Account   string   `json:"account,omitempty"`
	Machine   string   `json:"machine,omitempty"`
}

// Private is what a later perch needs to know of an agent.
type Private struct {
	PID   int    `json:"pid,omitempty"`
	Start uint64 `json:"start,omitempty"`
	// Home is its config folder, where a rule for Command may go.
	Home string `json:"home,omitempty"`
	// Resume is what it takes to bring the session back. It must hold no secret.
	Resume json.RawMessage `json:"resume,omitempty"`
}

const (
	nameWidth   = 80
	detailWidth = 200
)

// masked returns the entry as it is stored.
func (e Entry) masked() Entry {
	e.At = agent.PrintableTime(e.At)
	for _, field := range []*string{&e.Name, &e.Title, &e.Answer} {
		*field = mask(*field, nameWidth)
	}
	e.Detail = mask(e.Detail, detailWidth)
	e.Receipt.PullRequest = mask(e.Receipt.PullRequest, detailWidth)
	exact := e.Command == mask(e.Command, detailWidth) && !strings.Contains(e.Command, "…")
	if !exact {
		e.Command = ""
	}
	return e
}

func mask(s string, width int) string {
	if s == "" {
		return ""
	}
	return text.Fit(text.Mask(s), width)
}

func entryOf(kind Kind, at time.Time, a agent.Agent) Entry {
	return Entry{At: at, Kind: kind, Private: Private{PID: a.PID, Start: a.Local.Start}, Subject: Subject{
		Agent: a.ID, Name: a.Name, Title: a.Title, Harness: a.Harness, SessionID: a.SessionID,
		Cwd: a.Cwd, Repo: a.Repo, Account: a.Account, Machine: a.Machine,
	}}
}

// Duration is Seconds as a duration.
func (e Entry) Duration() time.Duration { return time.Duration(e.Seconds * float64(time.Second)) }

func seconds(d time.Duration) float64 { return float64(max(d, 0).Milliseconds()) / 1000 }

// Folder is the short name of where the agent worked.
func (s Subject) Folder() string {
	if s.Cwd == "" {
		return s.Repo
	}
	return cmp.Or(s.Repo, filepath.Base(s.Cwd))
}
