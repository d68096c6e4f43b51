package harness

import (
	"slices"
	"strings"

	"perch/core/sys/text"
)

// IsSlashCommand lets a path through, which has a second slash.
func IsSlashCommand(text string) bool {
	name, slashed := strings.CutPrefix(strings.Fields(text)[0], "/")
	return slashed && (!strings.Contains(name, "/") || strings.Contains(name, ":"))
}

// IsExitWord is a message on which programs commonly quit.
func IsExitWord(text string) bool {
	return slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, strings.ToLower(text))
}

// CapturesEnter is an ending that makes Enter a new line, or may have a list of completions open.
func CapturesEnter(text string) bool {
	words := strings.Fields(text)
	return strings.HasSuffix(text, `\`) || strings.ContainsAny(words[len(words)-1][:1], "@/:#")
}

// Summary is a tool call on one line, where a command of several must not read as a single one. Either part may be empty.
func Summary(tool, subject string) string {
	if subject = strings.ReplaceAll(strings.TrimSpace(subject), "\n", " ↵ "); tool != "" && subject != "" {
		tool += ": "
	}
	return Truncate(text.Line(tool + subject))
}
