package harness

import (
	"strconv"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// ProcessID is the id of the row that follows a process.
func ProcessID(ref proc.Ref) agent.ID {
	return agent.NewID("process", strconv.Itoa(ref.PID), strconv.FormatUint(ref.Start, 10))
}

// Session is a session to start.
type Session struct {
	// Program is the path of the program.
	Program string
	Dir     string
	// Name and Prompt may be empty. Prompt has no control characters but line feeds and tabs.
	Name, Prompt string
	// Env is the whole of its environment.
	Env map[string]string
}

// Plan is how a session starts in a terminal.
type Plan struct {
	Argv []string
	// Home is the config folder that it will use.
	Home string
	// SessionID is empty if the program cannot be told which to take.
	SessionID string
}

// Starter is a program that perch can launch.
type Starter interface {
	// Name is the `harness` of its rows.
	Name() string
	// Program is what a person types to run it.
	Program() string
	// Markers names the variables by which a session tells its tools that they run inside it.
	// NAME=value stands for a variable that is a marker only with that value.
	Markers() []string
	// Plan hands over the prompt so that it is never taken for an option or a command.
	Plan(s Session) Plan
}
