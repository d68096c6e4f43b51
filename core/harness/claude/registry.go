package claude

import (
	"runtime"
	"strconv"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

type status string

const (
	statusIdle    status = "idle"
	statusBusy    status = "busy"
	statusShell   status = "shell"
	statusWaiting status = "waiting"
)

func (s status) resting() bool { return s == statusIdle || s == statusShell }

type waitingFor string

const (
	forPermission waitingFor = "permission prompt"
	forInput      waitingFor = "input needed"
	forDialog     waitingFor = "dialog open"
)

const kindBackground = "bg"

// millis is a Unix time in milliseconds.
type millis int64

func (m millis) time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m))
}

// entry is sessions/<pid>.json.
type entry struct {
	PID             int        `json:"pid"`
	ProcStart       string     `json:"procStart"`
	SessionID       string     `json:"sessionId"`
	Cwd             string     `json:"cwd"`
	Version         string     `json:"version"`
	StartedAt       millis     `json:"startedAt"`
	Kind            string     `json:"kind"`
	Entrypoint      string     `json:"entrypoint"`
	Name            string     `json:"name"`
	NameSource      string     `json:"nameSource"`
	Status          status     `json:"status"`
	WaitingFor      waitingFor `json:"waitingFor"`
	StatusUpdatedAt millis     `json:"statusUpdatedAt"`
	JobID           string     `json:"jobId"`
	ParkedJobID     string     `json:"parkedJobId"`
}

func (e entry) complete() bool { return e.PID > 0 && e.SessionID != "" }

// startSlack covers start times that are kept to the second, and small steps of the clock.
const startSlack = 5 * time.Second

// describes reports whether the entry was written by this very process, and not by an earlier one with its pid.
func (e entry) describes(p proc.Process, written time.Time) bool {
	if writer, ok := e.writer(); ok {
		return writer.Start == p.Start
	}
	if p.Started.IsZero() {
		return true
	}
	if started, err := time.Parse(time.ANSIC, e.ProcStart); err == nil && p.Started.Sub(started).Abs() < startSlack {
		return true
	}
	// A process that began after the entry did cannot have written it.
	if e.StartedAt != 0 {
		written = e.StartedAt.time()
	}
	return p.Started.Before(written.Add(startSlack))
}

func (e entry) place() agent.PlaceKind {
	switch {
	case strings.HasPrefix(e.Entrypoint, "sdk-"), e.Entrypoint == "mcp":
		return agent.PlaceHeadless
	case strings.HasPrefix(e.Entrypoint, "claude-"):
		return agent.PlaceApp
	}
	return agent.PlaceTerminal
}

func processID(ref proc.Ref) agent.ID { return harness.ProcessID(ref) }

// writer is the process that wrote the entry, where its start stamp is one that perch can compare.
func (e entry) writer() (proc.Ref, bool) {
	ticks, err := strconv.ParseUint(e.ProcStart, 10, 64)
	return proc.Ref{PID: e.PID, Start: ticks}, err == nil && runtime.GOOS == "linux"
}
