package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// standInProgram gives sleep the name that Claude Code has in the process table. It is not on PATH.
const standInProgram = "/tmp/stand-in/claude"

// StandIn is a live process that perch takes for a Claude Code session, and whose files the test writes.
// It starts in milliseconds, draws nothing and reads no keys. Each method returns once its files are written.
type StandIn struct {
	PID int

	w       *World
	launch  Launch
	entry   standInEntry
	stamped time.Time
	// call is the id of the tool call that awaits its result, and turn is set from a prompt to its reply.
	call string
	turn bool
}

type standInEntry struct {
	Entry
	PID        int    `json:"pid"`
	ProcStart  string `json:"procStart"`
	Cwd        string `json:"cwd"`
	StartedAt  int64  `json:"startedAt"`
	Kind       string `json:"kind"`
	Entrypoint string `json:"entrypoint"`
	NameSource string `json:"nameSource"`
	WaitingFor string `json:"waitingFor,omitempty"`
}

type standInRecord struct {
	Type      string         `json:"type"`
	Timestamp time.Time      `json:"timestamp"`
	Message   standInMessage `json:"message"`
}

type standInMessage struct {
	ID         string         `json:"id,omitempty"`
	StopReason string         `json:"stop_reason,omitempty"`
	Content    []standInBlock `json:"content"`
}

type standInBlock struct {
	Type      string            `json:"type"`
	Text      string            `json:"text,omitempty"`
	ID        string            `json:"id,omitempty"`
	Name      string            `json:"name,omitempty"`
	Input     map[string]string `json:"input,omitempty"`
	ToolUseID string            `json:"tool_use_id,omitempty"`
}

// StandIn starts an idle stand-in of that name, in the home folder and on no terminal.
func (w *World) StandIn(name string) *StandIn {
	w.T.Helper()
	return w.StandInWith(name, Launch{})
}

// StandInWith is StandIn with a launch's folder, config folder and environment.
func (w *World) StandInWith(name string, l Launch) *StandIn {
	w.T.Helper()
	// With no pipes to hold, thousands cost the test little.
	p := w.newProcess(w.standInCommand(l))
	p.cmd.SysProcAttr = ownSession()
	p.started(p.cmd.Start())
	return w.register(p.PID, name, l)
}

// StandInIn is StandInWith in the shell of a terminal, such as a Pane.
func (w *World) StandInIn(term Terminal, name string, l Launch) *StandIn {
	w.T.Helper()
	return w.register(w.startIn(term, w.standInCommand(l)), name, l)
}

func (w *World) standInCommand(l Launch) Cmd {
	w.T.Helper()
	w.Check(os.MkdirAll(filepath.Dir(standInProgram), 0o755))
	if err := os.Symlink("/bin/sleep", standInProgram); !os.IsExist(err) {
		w.Check(err)
	}
	return l.command(standInProgram, "infinity")
}

func (w *World) register(pid int, name string, l Launch) *StandIn {
	w.T.Helper()
	const startField = 21
	var stat []string
	w.Eventually("the stand-in to start", func() bool {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		stat = strings.Fields(string(text))
		return len(stat) > startField && stat[1] == "(claude)"
	})
	s := &StandIn{PID: pid, w: w, launch: l}
	started := s.stamp().UnixMilli()
	s.entry = standInEntry{
		Entry: Entry{SessionID: fmt.Sprintf("%08x-0000-4000-8000-%012x", pid, started), Name: name},
		PID:   pid, ProcStart: stat[startField], Cwd: cmp.Or(l.Dir, Home), StartedAt: started,
		Kind: "interactive", Entrypoint: "cli", NameSource: "user",
	}
	s.setStatus("idle", "")
	return s
}

// EntryPath is the session's file in Claude Code's registry.
func (s *StandIn) EntryPath() string { return s.launch.entryPath(s.PID) }

var notAlphanumeric = regexp.MustCompile(`[^0-9A-Za-z]`)

// TranscriptPath is the session's transcript, which exists from its first turn on.
func (s *StandIn) TranscriptPath() string {
	return filepath.Join(s.launch.configDir(), "projects", notAlphanumeric.ReplaceAllString(s.entry.Cwd, "-"), s.entry.SessionID+".jsonl")
}

// Work begins a turn, or goes on with one as if its approval had been given.
func (s *StandIn) Work() {
	s.w.T.Helper()
	s.proceed()
	s.setStatus("busy", "")
}

// Ask waits for the approval of a shell command. Each call is a new wait.
func (s *StandIn) Ask(command string) {
	s.w.T.Helper()
	s.proceed()
	s.call = "toolu_" + strconv.FormatInt(s.stamp().UnixMilli(), 10)
	s.record("assistant", "tool_use", standInBlock{Type: "tool_use", ID: s.call, Name: "Bash", Input: map[string]string{"command": command}})
	s.setStatus("waiting", "permission prompt")
}

// Finish ends a turn with a reply, which perch shows as done.
func (s *StandIn) Finish(reply string) {
	s.w.T.Helper()
	s.proceed()
	s.turn = false
	s.record("assistant", "end_turn", standInBlock{Type: "text", Text: reply})
	s.setStatus("idle", "")
}

// Idle ends a turn as Esc does, with nothing to read.
func (s *StandIn) Idle() {
	s.w.T.Helper()
	s.proceed()
	s.turn = false
	s.record("user", "", standInBlock{Type: "text", Text: "[Request interrupted by user]"})
	s.setStatus("idle", "")
}

// End is a clean exit: the registry file goes, and then the process. For a crash, signal the PID.
func (s *StandIn) End() {
	s.w.T.Helper()
	if err := os.Remove(s.EntryPath()); !os.IsNotExist(err) {
		s.w.Check(err)
	}
	s.w.Signal(s.PID, os.Kill)
}

// WriteEntry writes the registry file again as it last was, in place as Claude Code does, and any folder above it.
func (s *StandIn) WriteEntry() {
	s.w.T.Helper()
	text, err := json.Marshal(s.entry)
	s.w.Check(err)
	s.w.WriteFile(s.EntryPath(), string(text))
}

func (s *StandIn) proceed() {
	if s.call != "" {
		// As in the real program, the status leaves the prompt before the call has a result.
		s.setStatus("busy", "")
		s.record("user", "", standInBlock{Type: "tool_result", ToolUseID: s.call})
	} else if !s.turn {
		s.record("user", "", standInBlock{Type: "text", Text: "Carry on"})
	}
	s.call = ""
	s.turn = true
}

func (s *StandIn) setStatus(status, waitingFor string) {
	s.entry.Status = status
	s.entry.WaitingFor = waitingFor
	s.entry.StatusUpdatedAt = s.stamp().UnixMilli()
	s.WriteEntry()
}

func (s *StandIn) record(kind, stopReason string, content standInBlock) {
	at := s.stamp()
	message := standInMessage{StopReason: stopReason, Content: []standInBlock{content}}
	if kind == "assistant" {
		message.ID = "msg_" + strconv.FormatInt(at.UnixMilli(), 10)
	}
	s.w.Check(os.MkdirAll(filepath.Dir(s.TranscriptPath()), 0o755))
	file, err := os.OpenFile(s.TranscriptPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	s.w.Check(err)
	defer file.Close()
	s.w.Check(json.NewEncoder(file).Encode(standInRecord{Type: kind, Timestamp: at, Message: message}))
}

// stamp is the time to the millisecond, and never the same twice: a wait is known by its time.
func (s *StandIn) stamp() time.Time {
	now := time.Now().UTC().Truncate(time.Millisecond)
	if !now.After(s.stamped) {
		now = s.stamped.Add(time.Millisecond)
	}
	s.stamped = now
	return now
}
