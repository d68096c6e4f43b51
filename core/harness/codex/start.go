package codex

import (
	"strings"

	"perch/core/harness"
)

// ThreadVariable tells a tool which thread runs it.
const ThreadVariable = "CODEX_THREAD_ID"

// Starter implements harness.Starter.
type Starter struct{ UserHome string }

// Name implements harness.Starter.
func (Starter) Name() string { return Name }

// Program implements harness.Starter.
func (Starter) Program() string { return Name }

// Markers implements harness.Starter.
func (Starter) Markers() []string {
	return []string{ThreadVariable, "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"}
}

// Plan implements harness.Starter. Codex takes no name and no id.
func (x Starter) Plan(s harness.Session) harness.Plan {
	argv := []string{s.Program}
	if prompt := strings.TrimSpace(s.Prompt); strings.HasPrefix(prompt, "!") {
		// Even here, that would run in the shell.
		argv = append(argv, "--", " "+prompt)
	} else if prompt != "" {
		argv = append(argv, "--", prompt)
	}
	return harness.Plan{Argv: argv, Home: folder().For(s, x.UserHome)}
}
