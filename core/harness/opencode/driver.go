package opencode

import (
	"path/filepath"
	"strings"
	"time"

	"perch/core/harness"
)

// driver implements harness.Driver.
type driver struct{}

// escape is Esc in the kitty keyboard protocol. Two plain ones that are read together would be Alt-Esc.
const escape harness.Key = "\x1b[27u"

// submitBox is Alt with the keypad's Enter, in the kitty keyboard protocol. In OpenCode 1.19 the text widget itself
// submits on it, while approvals and questions answer only to the main Enter.
const submitBox harness.Key = "\x1b[57414;3u"

// Keys implements harness.Driver.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Interrupt: []harness.Key{escape, escape}, Cancel: escape, Quit: ":q",
		// A new prompt takes keys at once, but one that has been answered stays on show until OpenCode's server confirms it.
		Linger: 500 * time.Millisecond,
		Rules: []harness.TextRule{
			// A space in front would not do: a long paste is trimmed.
			{Command: true, Matches: harness.IsSlashCommand, Refusal: "OpenCode would run text that starts with /word as a command"},
			{Command: true, Matches: harness.IsExitWord, Refusal: "OpenCode would exit on that word"},
			{Matches: harness.CapturesEnter, After: " "},
		},
	}
}

// starter implements harness.Starter.
type starter struct{ UserHome string }

// Name implements harness.Starter.
func (starter) Name() string { return programName }

// Program implements harness.Starter.
func (starter) Program() string { return programName }

// Markers implements harness.Starter.
func (starter) Markers() []string { return []string{"OPENCODE", "OPENCODE_PID", "AGENT=1"} }

// Plan implements harness.Starter. OpenCode takes neither a name nor an id for a new session.
func (x starter) Plan(s harness.Session) harness.Plan {
	argv := []string{s.Program}
	if prompt := strings.TrimSpace(s.Prompt); prompt != "" {
		if harness.IsSlashCommand(prompt) || harness.IsExitWord(prompt) {
			prompt = `\` + prompt
		}
		argv = append(argv, "--prompt="+prompt)
	}
	return harness.Plan{Argv: argv, Home: filepath.Join(dataFolder().For(s, x.UserHome), programName)}
}
