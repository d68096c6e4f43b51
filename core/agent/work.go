package agent

import (
	"fmt"
	"path"
	"strings"
)

// Receipt is what an agent has done since the person's last message, by its own records.
type Receipt struct {
	// Files counts those that it changed, and Added and Removed their lines.
	Files          int `json:"files"`
	Added          int `json:"added"`
	Removed        int `json:"removed"`
	FailedCommands int `json:"failed_commands"`
	// PullRequest is the address of one that it opened or, where the records have only that, its number.
	PullRequest string `json:"pull_request,omitempty"`
	// Partial is set when there may be more than this: some records were not read, or an edit could not be counted.
	Partial bool `json:"partial,omitempty"`
}

// String words it: "4 files  +120 −30 · 1 failed command · PR 42". It is empty when there is nothing to say.
func (r Receipt) String() string {
	counted := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	var parts []string
	if r.Added+r.Removed > 0 {
		parts = append(parts, fmt.Sprintf("%s  +%d −%d", counted(r.Files, "file"), r.Added, r.Removed))
	} else if r.Files > 0 {
		parts = append(parts, counted(r.Files, "file"))
	}
	if r.FailedCommands > 0 {
		parts = append(parts, counted(r.FailedCommands, "failed command"))
	}
	if r.PullRequest != "" {
		parts = append(parts, "PR "+path.Base(r.PullRequest))
	}
	if r.Partial && len(parts) > 0 {
		parts = append(parts, "partial")
	}
	return strings.Join(parts, " · ")
}

// Overlap is another live agent that has changed some of the same files.
type Overlap struct {
	Agent ID `json:"agent"`
	// Files are absolute paths with their links followed, in order.
	Files []string `json:"files"`
}

// MostOverlaps bounds those of a row, and the files of each.
const MostOverlaps = 20
