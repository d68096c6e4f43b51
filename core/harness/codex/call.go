package codex

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/text"
)

// call is a tool call with no result yet.
type call struct {
	id, summary string
	at          time.Time
	// steps is the call itself, or what a script spells out. A script that cannot be read has none.
	steps  []step
	script bool
	// questions counts those that it holds the turn up for.
	questions int
}

// step is something that Codex may ask approval for.
type step struct {
	summary string
	// command is set for the shell, and plain when that says all that the step does.
	command string
	plain   bool
	// escalated is set when it asks to leave the sandbox.
	escalated bool
	// ran is set on a script's command that has ended.
	ran bool
}

type shellInput struct {
	Cmd         string          `json:"cmd"`
	Command     string          `json:"command"`
	Workdir     string          `json:"workdir"`
	Shell       string          `json:"shell"`
	Permissions string          `json:"sandbox_permissions"`
	Additional  json.RawMessage `json:"additional_permissions"`
}

func (in shellInput) step(cwd string) step {
	command := strings.TrimSpace(cmp.Or(in.Cmd, in.Command))
	if strings.HasPrefix(command, "apply_patch <<") {
		return editStep(command)
	}
	s := step{summary: harness.Summary("Shell", command), escalated: in.Permissions == "require_escalated"}
	if len(command) <= firstWindow {
		s.command = command
		// Codex's prompt shows neither the folder nor the shell.
		s.plain = in.Shell == "" && in.Additional == nil && (in.Workdir == "" || in.Workdir == cwd)
	}
	return s
}

func editStep(patch string) step {
	var names []string
	for line := range strings.Lines(patch) {
		if _, name, found := strings.Cut(line, " File: "); found && strings.HasPrefix(line, "*** ") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return step{summary: harness.Summary("Edit", strings.Join(names, ", "))}
}

func (r record) call(cwd string) call {
	var in struct {
		shellInput
		Questions []struct {
			Question string `json:"question"`
		} `json:"questions"`
	}
	_ = harness.Decode([]byte(r.Payload.Arguments), &in)
	c := call{id: r.Payload.CallID, at: r.At}
	switch name := r.Payload.Name; {
	case name == scriptTool:
		c.script = true
		c.steps = scriptSteps(r.Payload.Input, cwd)
	case name == "request_user_input" && len(in.Questions) > 0:
		c.questions = len(in.Questions)
		c.steps = []step{{summary: harness.Truncate(text.Line(in.Questions[0].Question))}}
	case name == "apply_patch":
		c.steps = []step{editStep(r.Payload.Input)}
	case (name == "exec_command" || name == "shell_command") && cmp.Or(in.Cmd, in.Command) != "":
		c.steps = []step{in.step(cwd)}
	default:
		c.steps = []step{{summary: harness.Summary(name, "")}}
	}
	c.summary = "Script"
	if len(c.steps) == 1 {
		c.summary = c.steps[0].summary
	}
	return c
}
