// Package doctor gathers what each part of perch found on this machine into a report that is safe to paste.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"perch/core/sys/run"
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
			f.Section = section.Name
			f.Detail = redactor.Clean(f.Detail)
			f.Cure = redactor.Clean(f.Cure)
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}

func (r Report) String() string {
	var out strings.Builder
	statusWidth, nameWidth := len(Problem), 0
	for _, f := range r.Findings {
		statusWidth = max(statusWidth, len(f.Status))
		nameWidth = max(nameWidth, len(f.Name))
	}
	for i, f := range r.Findings {
		if i == 0 || f.Section != r.Findings[i-1].Section {
			fmt.Fprintln(&out, f.Section)
		}
		fmt.Fprintf(&out, "  %-*s  %-*s  %s\n", statusWidth, strings.ReplaceAll(string(f.Status), "_", " "), nameWidth, f.Name, f.Detail)
		if f.Cure != "" {
			fmt.Fprintf(&out, "  %*s  %*s  → %s\n", statusWidth, "", nameWidth, "", f.Cure)
		}
	}
	switch problems := r.Count(Problem); {
	case r.Count(Passed)+r.Count(Failed)+r.Count(NotTried) > 0:
		return out.String() + "\n" + r.Tally() + ".\n"
	case problems > 0:
		return out.String() + "\nFound " + text.Count(problems, "problem") + ".\n"
	}
	return out.String() + "\nNo problems found.\n"
}

// versionWait allows for a program that starts node on a busy machine.
const versionWait = 10 * time.Second

// ProbeVariable is set for a program that is only asked for its version, and so is no agent. Its arguments
// do not show that for long: Node wipes them when a program names its process.
const ProbeVariable = "PERCH_PROBE"

// Program is an outside program that a part of perch works with.
type Program struct {
	Name string
	// VersionFlag defaults to --version.
	VersionFlag string
}

// Dependent is an agent program's or a multiplexer's part that does not need just the program of its own name.
type Dependent interface{ Programs() []Program }

// ProgramsOf returns the programs that a part of that name works with.
func ProgramsOf[T any](name string, part T) []Program {
	if dependent, ok := any(part).(Dependent); ok {
		return dependent.Programs()
	}
	return []Program{{Name: name}}
}

// Examiner is a part that has lines of its own to add.
type Examiner interface {
	Examine(context.Context) []Finding
}

// Part checks an agent program's observer or a multiplexer's adapter. InUse counts the agents that depend on it now.
func Part[T any](runner run.Runner, name string, part T, inUse int) Check {
	return func(ctx context.Context) (findings []Finding) {
		for _, p := range ProgramsOf(name, part) {
			findings = append(findings, p.examine(ctx, runner, inUse))
		}
		if examiner, ok := any(part).(Examiner); ok {
			findings = append(findings, examiner.Examine(ctx)...)
		}
		return findings
	}
}

func (p Program) examine(ctx context.Context, runner run.Runner, inUse int) Finding {
	f := Finding{Name: p.Name, Status: Note, Detail: "not found"}
	path, err := runner.Look(p.Name)
	if err != nil {
		f.Cure = "If you use it, give its path under [paths] in the settings."
		if inUse > 0 {
			f.Status = Problem
			f.Detail = "in use, but its program was not found"
			f.Cure = "Give its path under [paths] in the settings."
		}
		return f
	}
	flag := cmp.Or(p.VersionFlag, "--version")
	output, err := runner.Output(ctx, run.Command{Argv: []string{p.Name, flag}, Env: []string{ProbeVariable + "=1"}, Timeout: versionWait})
	// Only the number is kept: the rest of what a program prints could be anything.
	number := regexp.MustCompile(`\d+\.\d+(\.\d+)?[a-z]?`).Find(output)
	switch {
	case number != nil:
		f.Status = OK
		f.Detail = fmt.Sprintf("%s at %s", number, path)
	case err == nil:
		f.Status = OK
		f.Detail = "unknown version at " + path
	default:
		f.Status = Problem
		f.Detail = path + " fails to run"
		if errors.Is(err, run.ErrTimeout) {
			f.Detail = path + " does not answer"
		}
		f.Cure = fmt.Sprintf("Run `%s %s` to see why, or give another under [paths] in the settings.", p.Name, flag)
	}
	if inUse > 0 {
		f.Detail += ", " + text.Count(inUse, "agent")
	}
	return f
}

// Redactor takes the person out of paths.
type Redactor struct {
	// Homes are the spellings of the home folder, and Users the names of the account.
	Homes, Users []string
}

// Clean returns one line with ~ for the home folder, and <user> for the account's name in any other path.
func (r Redactor) Clean(s string) string {
	// Dropping a control character later could put a name together again.
	s = text.Inert(s)
	for _, home := range r.Homes {
		home = strings.TrimRight(home, `/\`)
		if home != "" {
			s = regexp.MustCompile(`(?i)`+regexp.QuoteMeta(home)+`($|[/\\\s,;:')])`).ReplaceAllString(s, "~$1")
		}
	}
	for _, user := range r.Users {
		if user == "" {
			continue
		}
		// Outside a path, a name such as "user" or "perch" is just a word.
		name := regexp.MustCompile(`(?i)([/\\](?:[^\s/\\]*[^\pL\s/\\<])?)` + regexp.QuoteMeta(user) + `($|\PL)`)
		for name.MatchString(s) {
			s = name.ReplaceAllString(s, "$1\x00$2")
		}
	}
	return text.Line(strings.ReplaceAll(s, "\x00", "<user>"))
}
