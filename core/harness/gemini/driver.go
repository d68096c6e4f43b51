package gemini

import (
	"path/filepath"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

// altEscape stops the whole turn from anywhere. A plain Escape is first taken by vim mode, by a list of completions,
// and by a prompt, where it refuses one call and lets the next one ask.
const altEscape harness.Key = "\x1b[27;3u"

// driver implements harness.Driver.
type driver struct{}

// View implements harness.Driver.
func (driver) View(d harness.Display) harness.View { return read(d.Grid).Coherent() }

// Keys implements harness.Driver.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Interrupt: []harness.Key{altEscape}, Cancel: altEscape,
		// An Enter that comes right after a paste is taken for a new line.
		Settle: 200 * time.Millisecond, Pause: 500 * time.Millisecond,
		Rules: []harness.TextRule{
			{Command: true, Matches: isSlashCommand, Refusal: "Gemini CLI would run text that starts with /word as a command"},
			{Matches: capturesEnter, After: " "},
			{Matches: isDigit, After: " "},
		},
	}
}

// isSlashCommand lets a path through, which has a second slash.
func isSlashCommand(text string) bool {
	name, slashed := strings.CutPrefix(strings.Fields(text)[0], "/")
	return slashed && !strings.Contains(name, "/")
}

// capturesEnter is an ending that makes Enter a new line, or has a list of completions open.
func capturesEnter(text string) bool {
	words := strings.Fields(text)
	return strings.HasSuffix(text, `\`) || strings.Contains(words[len(words)-1], "@")
}

// isDigit is the one message that a prompt would take for a key: 0.72 does not tell a paste of one character from typing.
func isDigit(text string) bool { return len(text) == 1 && text[0] >= '0' && text[0] <= '9' }

// starter implements harness.Starter.
type starter struct{ UserHome string }

// Name implements harness.Starter.
func (starter) Name() string { return programName }

// Program implements harness.Starter.
func (starter) Program() string { return programName }

// Markers implements harness.Starter.
func (starter) Markers() []string { return []string{"GEMINI_CLI", relaunched} }

// Plan implements harness.Starter. It gives no --session-id: Gemini CLI restarts itself with the
// same arguments, as after the trust dialog, and then exits because that id is taken.
func (x starter) Plan(s harness.Session) harness.Plan {
	home := harness.Folder{Variable: homeVariable}.For(s, x.UserHome)
	plan := harness.Plan{Home: files.Resolve(filepath.Join(home, ".gemini")), Argv: []string{s.Program}}
	if prompt := strings.TrimSpace(s.Prompt); prompt != "" {
		if isSlashCommand(prompt) {
			prompt = `\` + prompt
		}
		plan.Argv = append(plan.Argv, "--prompt-interactive="+prompt)
	}
	return plan
}
