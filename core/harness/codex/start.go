package codex

import (
	"strings"

	"perch/core/harness"
)

// threadVariable tells a tool which thread runs it.
const threadVariable = "CODEX_THREAD_ID"

// starter implements harness.Starter.
type starter struct{ UserHome string }

// Name implements harness.Starter.
func (starter) Name() string { return programName }

// Program implements harness.Starter.
func (starter) Program() string { return programName }

// Markers implements harness.Starter.
func (starter) Markers() []string {
	return []string{threadVariable, "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"}
}

// Plan implements harness.Starter. Codex takes no name and no id.
func (x starter) Plan(s harness.Session) harness.Plan {
	argv := []string{s.Program}
	if prompt := strings.TrimSpace(s.Prompt); strings.HasPrefix(prompt, "!") {
		// Even here, that would run in the shell.
		argv = append(argv, "--", " "+prompt)
	} else if prompt != "" {
		argv = append(argv, "--", prompt)
	}
	return harness.Plan{Argv: argv, Home: folder().For(s, x.UserHome)}
}
