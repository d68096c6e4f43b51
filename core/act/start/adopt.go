package start

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

// Adoption is the revival of a session that still runs.
type Adoption struct {
	Revival
	// Flags names the launch flags that do not carry over, and Variables the ways to its model whose values change.
	Flags, Variables []string
}

// PlanAdoption checks that a running session could be resumed in a place. It changes nothing.
func (l Launcher) PlanAdoption(ctx context.Context, list agent.Snapshot, a agent.Agent, place agent.PlaceKind) (plan Adoption, err error) {
	starter, resumer, err := l.resumer(a.Harness)
	if err != nil {
		return plan, err
	}
	if _, err := proc.Find(l.Table, proc.Ref{PID: a.PID, Start: a.Local.Start}); err != nil {
		return plan, err
	}
	if l.Table.Contained(a.PID) {
		return plan, errors.New("it runs in a container, where perch cannot resume it")
	}
	if a.Title == "" && a.Local.Finished.IsZero() && a.Local.Transcript == "" {
		return plan, noConversation(a.Cwd)
	}
	how := resumer.Resume(harness.Conversation{})
	env, err := l.Table.Env(a.PID, append(how.Access, how.Variable, files.HomeVariable())...)
	if err != nil {
		return plan, err
	}
	args, err := l.Table.Args(a.PID)
	if err != nil {
		return plan, err
	}
	stored, err := l.State.Load()
	if err != nil {
		return plan, err
	}
	record, owned := stored.Owned[a.ID]
	if !owned {
		record.Run = state.Run{Row: a.ID, Place: place, PID: a.PID, Start: a.Local.Start, Began: time.Now().UTC()}
	}
	record.Harness, record.Dir, record.Home = a.Harness, a.Cwd, starter.Plan(harness.Session{Dir: a.Cwd, Env: env}).Home
	record.SessionID, record.Name, record.Named, record.Parent = a.SessionID, a.Name, a.Named, a.Parent
	if plan.Revival, err = l.prepare(ctx, list, a.ID, record, place); err != nil {
		return plan, err
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch {
		case !slices.Contains(how.Access, name) || env[name] == plan.env[name]:
		case plan.env[name] == "":
			return plan, fmt.Errorf("it was started with %s, which is not set here; adopt it from a terminal that has it", name)
		default:
			plan.Variables = append(plan.Variables, name)
		}
	}
	plan.Flags = slices.DeleteFunc(flagNames(args), func(flag string) bool { return slices.Contains(how.Replaces, flag) })
	return plan, nil
}

// flagNames leaves out the values, which may be secrets, and the flags of an interpreter.
func flagNames(args []string) (names []string) {
	flag := regexp.MustCompile(`^(--?[A-Za-z][\w-]*)(=|$)`)
	interpreted := len(args) > 0 && regexp.MustCompile(`(^|/)(node|bun)$`).MatchString(args[0])
	for _, arg := range args[min(len(args), 1):] {
		if arg == "--" {
			break
		}
		interpreted = interpreted && strings.HasPrefix(arg, "-")
		if found := flag.FindStringSubmatch(arg); found != nil && !interpreted && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
		}
	}
	return names
}

// takeOver records the session before it is ended, so that whatever goes wrong afterwards leaves a row to resume.
func (l Launcher) takeOver(r Revival, vacate func() error) error {
	var ownedBefore bool
	err := l.State.Update(func(m *state.State) {
		if _, ownedBefore = m.Owned[r.id]; !ownedBefore {
			m.Own(r.id, r.record)
			m.AddHomes(r.record.Harness, []string{r.record.Home})
		}
	})
	if err != nil {
		return err
	}
	if err = vacate(); err != nil && !ownedBefore {
		if _, gone := proc.Find(l.Table, proc.Ref{PID: r.record.Run.PID, Start: r.record.Run.Start}); gone == nil {
			return errors.Join(err, l.State.Update(func(m *state.State) { delete(m.Owned, r.id) }))
		}
	}
	return err
}
