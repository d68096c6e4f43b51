package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"perch/core/sys/run"
	"perch/core/sys/text"
)

// versionWait allows for a program that starts node on a busy machine.
const versionWait = 10 * time.Second

// Program is an outside program that a part of perch works with.
type Program struct {
	Name string
	// VersionFlag defaults to --version.
	VersionFlag string
}

// Dependent is an agent program's or a multiplexer's part that does not need just the program of its own name.
type Dependent interface{ Programs() []Program }

// Examiner is a part that has lines of its own to add.
type Examiner interface {
	Examine(context.Context) []Finding
}

// Part checks an agent program's observer or a multiplexer's adapter. InUse counts the agents that depend on it now.
func Part[T any](runner run.Runner, name string, part T, inUse int) Check {
	return func(ctx context.Context) (findings []Finding) {
		programs := []Program{{Name: name}}
		if dependent, ok := any(part).(Dependent); ok {
			programs = dependent.Programs()
		}
		for _, p := range programs {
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
			f.Status, f.Detail = Problem, "in use, but its program was not found"
			f.Cure = "Give its path under [paths] in the settings."
		}
		return f
	}
	flag := cmp.Or(p.VersionFlag, "--version")
	output, err := runner.Output(ctx, run.Command{Argv: []string{p.Name, flag}, Timeout: versionWait})
	// Only the number is kept: the rest of what a program prints could be anything.
	number := regexp.MustCompile(`\d+\.\d+(\.\d+)?[a-z]?`).Find(output)
	switch {
	case number != nil:
		f.Status, f.Detail = OK, fmt.Sprintf("%s at %s", number, path)
	case err == nil:
		f.Status, f.Detail = OK, "unknown version at "+path
	default:
		f.Status, f.Detail = Problem, path+" fails to run"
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
