package agent

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// Summary is what a row says after who it is: its status or its question, whom it overlaps, the message held for it, and its receipt.
// Views cut it to fit, so what calls for the person comes first, and a mere reply or running call last.
func (s Snapshot) Summary(a Agent, now time.Time) string {
	a.Detail = cmp.Or(a.Question(), a.Detail, string(a.Need))
	var held string
	if a.HeldMessage != "" {
		held = "next: " + a.HeldMessage
	}
	if a.State == Waiting {
		// The work is not over, so the room goes to what it asks.
		a.Receipt = Receipt{}
	}
	notes := Join(s.DescribeOverlaps(a, 1), a.Receipt.String(), held)
	routine := a.State == Done || a.State == Idle || a.State == Working
	if routine && a.Question() == "" && a.Pending.On == "" && a.Stalled == "" {
		return Join(notes, a.Status(now))
	}
	return Join(a.Status(now), notes)
}

// Question is the one that its last reply ends in, while that is the last word.
func (a Agent) Question() string {
	if a.State != Done && a.State != Idle {
		return ""
	}
	return a.Asks
}

// DescribeOverlaps words up to most of them, as in "shares auth.go with web-3c", and counts the rest.
func (s Snapshot) DescribeOverlaps(a Agent, most int) string {
	var each []string
	for _, o := range a.Overlaps[:min(len(a.Overlaps), most)] {
		files := fmt.Sprint(len(o.Files), " files")
		if len(o.Files) == 1 {
			files = path.Base(strings.ReplaceAll(o.Files[0], `\`, "/"))
		}
		other, _ := s.Find(o.Agent)
		each = append(each, files+" with "+cmp.Or(other.Name, string(o.Agent)))
	}
	if len(each) == 0 {
		return ""
	}
	words := "shares " + strings.Join(each, ", ")
	if rest := len(a.Overlaps) - most; rest > 0 {
		words += fmt.Sprintf(" and %d more", rest)
	}
	return words
}

// Join puts a dot between the parts of a line, and leaves out the empty ones.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " · ")
}
