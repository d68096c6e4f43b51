// Package doctor gathers what each part of perch found on this machine into a report that is safe to paste.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"perch/core/sys/text"
)

// Status is how a finding bears on the person.
type Status string

const (
	// OK works.
	OK Status = "ok"
	// Note is something optional that is absent or off.
	Note Status = "note"
	// Problem keeps a part of perch from working.
	Problem Status = "problem"
)

// Finding is one line of the report. Its JSON is a contract. Its text holds nothing that
// an agent or the person wrote and no variable's value; Redactor sees to paths.
type Finding struct {
	Section string `json:"section"`
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	Cure    string `json:"cure,omitempty"`
}

// Check looks at one thing, and changes nothing.
type Check func(context.Context) []Finding

// Section is the checks under one heading.
type Section struct {
	Name   string
	Checks []Check
}

// Report is what `perch doctor --json` prints.
type Report struct {
	Version  int       `json:"version"`
	Findings []Finding `json:"findings"`
}

// Run makes all the checks at once, and reports them in order.
func Run(ctx context.Context, redactor Redactor, sections ...Section) Report {
	var checking sync.WaitGroup
	found := make([][][]Finding, len(sections))
	for i, section := range sections {
		found[i] = make([][]Finding, len(section.Checks))
		for j, check := range section.Checks {
			checking.Go(func() { found[i][j] = check(ctx) })
		}
	}
	checking.Wait()
	report := Report{Version: 1}
	for i, section := range sections {
		for _, f := range slices.Concat(found[i]...) {
			f.Section, f.Detail, f.Cure = section.Name, redactor.Clean(f.Detail), redactor.Clean(f.Cure)
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}

func (r Report) String() string {
	var out strings.Builder
	width, problems := 0, 0
	for _, f := range r.Findings {
		width = max(width, len(f.Name))
	}
	for i, f := range r.Findings {
		if i == 0 || f.Section != r.Findings[i-1].Section {
			fmt.Fprintln(&out, f.Section)
		}
		fmt.Fprintf(&out, "  %-7s  %-*s  %s\n", f.Status, width, f.Name, f.Detail)
		if f.Cure != "" {
			fmt.Fprintf(&out, "  %-7s  %-*s  → %s\n", "", width, "", f.Cure)
		}
		if f.Status == Problem {
			problems++
		}
	}
	if problems == 0 {
		return out.String() + "\nNo problems found.\n"
	}
	return out.String() + "\nFound " + text.Count(problems, "problem") + ".\n"
}
