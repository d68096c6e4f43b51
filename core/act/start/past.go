package start

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/history"
	"perch/core/store/state"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/text"
)

// Describe reads from a running session what a resume of it will need, less every value that may be a secret.
func (l Launcher) Describe(a agent.Agent) (record state.Owned, err error) {
	starter, resumer, err := l.resumer(a.Harness)
	if err != nil {
		return record, err
	}
	if a.Local.Job != nil || a.Local.Behind != "" || l.Table.Contained(a.PID) {
		return record, errors.New("it runs where perch cannot resume it")
	}
	if a.Owned {
		stored, err := l.State.Load()
		if err != nil {
			return record, err
		}
		record = stored.Owned[a.ID]
	}
	how := resumer.Resume(harness.Conversation{})
	env, envErr := l.Table.Env(a.PID, slices.Concat(how.Access, []string{how.Variable, files.HomeVariable(), "PWD"})...)
	args, argsErr := l.Table.Args(a.PID)
	// This comes last, so that what was read is of that very process.
	p, gone := proc.Find(l.Table, proc.Ref{PID: a.PID, Start: a.Local.Start})
	if err := errors.Join(envErr, argsErr, gone); err != nil {
		return record, err
	}
	holder, _ := proc.Holder(l.Table, p)
	record.Take(a)
	record.Run = state.Run{Place: a.Place.Kind, PID: a.PID, Start: p.Start, Began: p.Started.UTC(), Holder: holder.Ref}
	if a.Owned {
		return record, nil
	}
	record.Watched = true
	record.Home = starter.Plan(harness.Session{Dir: a.Cwd, Env: env}).Home
	for _, name := range how.Access {
		if env[name] != "" {
			l.keepEnv(&record, []string{name + "=" + env[name]}, how)
		}
	}
	// The flags of a script or an editor would bring back a session that no person can use.
	if a.Place.Kind != agent.PlaceHeadless && a.Place.Kind != agent.PlaceApp {
		flags := carryFlags(args, how, env["PWD"], a.Cwd)
		record.Flags = flags.kept
		record.UnkeptFlags = slices.Concat(flags.unkept, flags.lost)
	}
	return record, nil
}

// Past is a session of this machine that has ended, or has made way for another in its process.
type Past struct {
	Row agent.Agent
	// Restarted is set if a restart ended it, and Unguarded then holds its flags that skip permissions.
	Restarted bool
	Unguarded []string
	// Earlier holds the ids that it has had before.
	Earlier []agent.ID
	record  state.Owned
}

// Past returns the sessions that the state file and the history know of, and that the list does not show to run. The latest come first.
func (l Launcher) Past(list agent.Snapshot) ([]Past, error) {
	stored, err := l.State.Load()
	if err != nil {
		return nil, err
	}
	var entries []history.Entry
	if l.History != nil {
		entries, err = l.History()
	}
	all := l.storedPast(&stored)
	all = append(all, l.loggedPast(&stored, entries)...)
	var past []Past
	for _, p := range all {
		// A session that was resumed by hand has had several ids, and the latest counts.
		past = slices.DeleteFunc(past, func(other Past) bool {
			return sameSession(other.Row, p.Row) && other.Row.ID != p.Row.ID && other.Row.Since.Before(p.Row.Since)
		})
		known := slices.ContainsFunc(past, func(other Past) bool { return sameSession(other.Row, p.Row) })
		runs := slices.ContainsFunc(list.Here().Agents, func(a agent.Agent) bool { return a.PID != 0 && sameSession(a, p.Row) })
		if known || runs || p.Row.SessionID == "" {
			continue
		}
		p.Restarted = p.Restarted && time.Since(p.Row.Since) < state.KeepRestartFor
		if _, resumer, err := l.resumer(p.Row.Harness); err == nil && p.Restarted {
			p.Unguarded = unguarded(p.record.Flags, resumer.Resume(harness.Conversation{}).Flags)
		}
		for _, e := range entries {
			if e.SessionID == p.Row.SessionID && !slices.Contains(p.Earlier, e.Agent) {
				p.Earlier = append(p.Earlier, e.Agent)
			}
		}
		past = append(past, p)
	}
	slices.SortStableFunc(past, func(a, b Past) int { return b.Row.Since.Compare(a.Row.Since) })
	return past, err
}

func sameSession(a, b agent.Agent) bool {
	return a.Harness == b.Harness && a.SessionID == b.SessionID && a.SessionID != ""
}

func pastOf(id agent.ID, record state.Owned, ended time.Time) Past {
	p := Past{Row: record.Row(id), record: record}
	p.Row.Name = text.Line(record.Name)
	p.Row.Cwd = text.Inert(record.Dir)
	p.Row.State = agent.Stopped
	p.Row.Group = agent.GroupEarlier
	p.Row.Since = ended
	return p
}

// storedPast has the ends that are kept, and then the other agents that perch launched.
func (l Launcher) storedPast(stored *state.State) (past []Past) {
	for _, id := range slices.Sorted(maps.Keys(stored.Ends)) {
		e := stored.Ends[id]
		record, owned := stored.Owned[id]
		if !owned {
			record = e.Session
		}
		p := pastOf(id, record, e.At)
		p.Restarted = stored.CauseOf(id, l.Table, time.Since(e.At) > 3*state.SettleTime) == state.Restart
		past = append(past, p)
	}
	for id, record := range stored.Owned {
		if record.Run.Place != agent.PlaceBackground {
			p := pastOf(id, record, cmp.Or(record.Run.Ended, time.Now()))
			// The list's own word on it may not be saved yet.
			p.Restarted = record.Run.Outcome == "" && record.Run.WentDown(l.Table)
			past = append(past, p)
		}
	}
	return past
}

func (l Launcher) loggedPast(stored *state.State, entries []history.Entry) (past []Past) {
	taken := map[agent.ID]bool{}
	for _, e := range history.Sessions(entries) {
		if e.Machine != "" {
			continue
		}
		record, _ := state.DecodeOwned(e.Private.Resume) // with none, its resume says so
		// A name that has changed since must not be set back.
		record.Take(agent.Agent{Harness: e.Harness, SessionID: e.SessionID, Cwd: cmp.Or(record.Dir, e.Cwd), Name: e.Name, Named: record.Named && record.Name == e.Name})
		id := e.Agent
		owner, owned := stored.Owned[id]
		// The id stays with the last session of its process.
		replaced := taken[id] || owned && owner.SessionID != e.SessionID
		taken[id] = true
		if replaced {
			id = agent.NewID(e.Harness, e.SessionID)
		}
		p := pastOf(id, record, e.At)
		p.Row.Title = e.Title
		p.Row.Account = e.Account
		_, judged := stored.Ends[e.Agent]
		unseen := e.Kind != history.Stopped && e.Kind != history.Lost && !judged
		p.Restarted = unseen && !replaced && record.Run.WentDown(l.Table)
		if !e.Kind.Ends() && !replaced {
			// It may have been at rest for weeks.
			p.Row.Since = entries[len(entries)-1].At
		}
		past = append(past, p)
	}
	return past
}

// recall returns the record of a session that perch does not own.
func (l Launcher) recall(stored *state.State, a agent.Agent) (state.Owned, error) {
	record := stored.Ends[a.ID].Session
	var err error
	if record.Home == "" {
		var past []Past
		past, err = l.Past(agent.Snapshot{})
		if at := slices.IndexFunc(past, func(p Past) bool { return sameSession(p.Row, a) }); at >= 0 {
			record = past[at].record
		}
	}
	if record.Home == "" {
		return record, cmp.Or(err, errors.New("perch has no record of how it was started; resume it with "+a.Harness+" itself"))
	}
	return record, nil
}

// unguarded returns those of a session's stored flags that skip permissions.
func unguarded(args []string, flags harness.Flags) (found []string) {
	for _, flag := range strings.Fields(flags.Unguarded) {
		name, value, valued := strings.Cut(flag, "=")
		for i, arg := range args {
			apart := arg == name && i+1 < len(args) && args[i+1] == value
			if arg == flag || valued && (apart || arg == name+value) {
				found = withName(found, flag)
			}
		}
	}
	return found
}

// Unconfirmed is the refusal of a resume that would skip permissions without the person's word.
type Unconfirmed struct {
	error
	Flags []string
}

// Unwrap makes it a refusal.
func (e Unconfirmed) Unwrap() error { return e.error }
