package copilot

import (
	"strings"

	"perch/core/harness"
)

// starter implements harness.Starter.
type starter struct{ UserHome string }

// Name implements harness.Starter.
func (starter) Name() string { return programName }

// Program implements harness.Starter.
func (starter) Program() string { return programName }

// Markers implements harness.Starter.
func (starter) Markers() []string { return []string{"COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"} }

// Plan implements harness.Starter.
func (x starter) Plan(s harness.Session) harness.Plan {
	id := harness.NewUUID()
	argv := []string{s.Program, "--session-id=" + id}
	if s.Name != "" {
		argv = append(argv, "--name="+s.Name)
	}
	if prompt := strings.TrimSpace(s.Prompt); prompt != "" {
		// Typed as they are, these would be run.
		if strings.ContainsAny(prompt[:1], "/!") || harness.IsExitWord(prompt) {
			prompt = `\` + prompt
		}
		argv = append(argv, "--interactive="+prompt)
	}
	return harness.Plan{Argv: argv, Home: folder().For(s, x.UserHome), SessionID: id}
}
