package claude

import (
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/run"
)

// Driver implements harness.Driver.
type Driver struct{}

// View implements harness.Driver.
func (Driver) View(d harness.Display) harness.View {
	s := screen{Display: d, lines: strings.Split(strings.TrimSuffix(d.Text(), "\n"), "\n")}
	if box, found := s.box(); found {
		return harness.View{Shows: harness.ShowsBox, Box: box}
	}
	return s.choices()
}

// Keys implements harness.Driver. It has no Quit: /exit may ask a question, and SIGTERM is as clean.
func (Driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Interrupt: []harness.Key{harness.Escape}, Cancel: harness.Escape, Erase: "\x15",
		Settle: 300 * time.Millisecond,
		// Past 800 UTF-16 units or three lines, a paste reaches the model as quoted material.
		PasteRunes: 400, PasteLines: 3,
		Rules: []harness.TextRule{
			{Command: true, Matches: isSlashCommand, Refusal: "Claude Code would run text that starts with /word as a command"},
			{Command: true, Matches: isExitWord, Refusal: "Claude Code would exit on that word"},
			{Command: true, Matches: func(text string) bool { return strings.HasPrefix(text, "!") }, Before: " "},
			{Matches: capturesEnter, After: " "},
		},
	}
}

// isSlashCommand lets a path through, which has a second slash.
func isSlashCommand(text string) bool {
	name, slashed := strings.CutPrefix(strings.Fields(text)[0], "/")
	return slashed && (!strings.Contains(name, "/") || strings.Contains(name, ":"))
}

func isExitWord(text string) bool {
	return slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, strings.ToLower(text))
}

// capturesEnter is an ending that makes Enter a new line, or may have a list of completions open.
func capturesEnter(text string) bool {
	words := strings.Fields(text)
	return strings.HasSuffix(text, `\`) || strings.ContainsAny(words[len(words)-1][:1], "@/:#")
}

// Stop implements harness.JobStopper.
func (Jobs) Stop(a agent.Agent) run.Command { return jobCommand(a, "stop") }
