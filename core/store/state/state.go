// Package state is the state file: what the person did, and the little that perch must remember.
package state

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// State is the content of the state file. Fields may be added; anything else needs a new version and a migration.
type State struct {
	Version int `json:"version"`
	// FirstRun is when perch first ran. Work that ended before it counts as seen.
	FirstRun time.Time `json:"first_run"`
	// LastingSince is when a perch that keeps a job's failure or question for over a day first met a job with no process.
	// What an earlier release had moved to Earlier by then stays there.
	LastingSince time.Time `json:"lasting_since,omitzero"`
	// Seen is when the person last dismissed each agent. Earlier releases also put a look here.
	Seen map[agent.ID]time.Time `json:"seen,omitempty"`
	// Muted holds the agents that the person muted or, as false, unmuted.
	Muted map[agent.ID]bool   `json:"muted,omitempty"`
	Marks map[agent.ID]Marks  `json:"marks,omitempty"`
	Names map[agent.ID]Naming `json:"names,omitempty"`
	// Homes holds the config folders in use, by harness.
	Homes map[string][]string `json:"homes,omitempty"`
	Pause *Pause              `json:"pause,omitempty"`
	Round Round               `json:"round,omitzero"`
	// Jump is what `perch back` undoes. Its JSON name is that of format 1.
	Jump Jump `json:"trip,omitzero"`
	// Owned holds the agents that perch launched, until they are forgotten.
	Owned map[agent.ID]Owned `json:"owned,omitempty"`
	// Ends holds the ends that need the person, that a restart caused, or that have yet to be judged.
	Ends map[agent.ID]End `json:"ends,omitempty"`
	// Held holds a message for each agent, until it is sent or cancelled.
	Held map[agent.ID]HeldMessage `json:"held,omitempty"`
	// Reports holds what running agents have said of themselves, by the id of their process.
	Reports map[agent.ID]SelfReport `json:"reports,omitempty"`
	// Quotas holds the newest reading of each limit. It is replaced, never changed.
	Quotas []Quota `json:"quotas,omitempty"`
}

// Pause is a pause of notifications.
type Pause struct {
	// Until is zero for a pause that lasts until it is lifted.
	Until time.Time `json:"until,omitzero"`
}

// Round is the run of `perch next` jumps under way.
type Round struct {
	Visited []agent.ID `json:"visited,omitempty"`
	At      time.Time  `json:"at,omitzero"`
	// Joined is set while State.Jump is made of this run's jumps.
	Joined bool `json:"joined,omitempty"`
}

// Clone returns a copy whose changes leave the original alone.
func (s *State) Clone() State {
	c := *s
	c.Seen = maps.Clone(s.Seen)
	c.Muted = maps.Clone(s.Muted)
	c.Marks = maps.Clone(s.Marks)
	c.Names = maps.Clone(s.Names)
	c.Homes = maps.Clone(s.Homes)
	c.Owned = maps.Clone(s.Owned)
	c.Ends = maps.Clone(s.Ends)
	c.Held = maps.Clone(s.Held)
	c.Reports = maps.Clone(s.Reports)
	c.Round.Visited = slices.Clone(s.Round.Visited)
	return c
}

// See notes that the person has seen these agents.
func (s *State) See(at time.Time, ids ...agent.ID) {
	if s.Seen == nil {
		s.Seen = map[agent.ID]time.Time{}
	}
	for _, id := range ids {
		s.Seen[id] = at.UTC()
	}
}

// HasSeen reports whether the person knows of what an agent did at that time.
func (s *State) HasSeen(id agent.ID, event time.Time) bool {
	return !event.After(s.FirstRun) || !event.After(s.Seen[id])
}

// Mute records the person's word on an agent's alerts.
func (s *State) Mute(id agent.ID, muted bool) {
	if s.Muted == nil {
		s.Muted = map[agent.ID]bool{}
	}
	s.Muted[id] = muted
}

// IsMuted puts the person's word on an agent before what their rules say.
func (s *State) IsMuted(id agent.ID, byRule bool) bool {
	if muted, said := s.Muted[id]; said {
		return muted
	}
	return byRule
}

// Paused reports whether notifications are paused.
func (s *State) Paused(now time.Time) bool {
	return s.Pause != nil && (s.Pause.Until.IsZero() || now.Before(s.Pause.Until))
}

// Agents returns every agent that was seen, muted, marked or visited, some more than once.
func (s *State) Agents() []agent.ID {
	return slices.Concat(s.Round.Visited, slices.Collect(maps.Keys(s.Seen)), slices.Collect(maps.Keys(s.Muted)), slices.Collect(maps.Keys(s.Marks)))
}

// Forget drops all that is kept of these agents.
func (s *State) Forget(ids ...agent.ID) {
	for _, id := range ids {
		delete(s.Seen, id)
		delete(s.Muted, id)
		delete(s.Marks, id)
	}
	s.Round.Visited = slices.DeleteFunc(s.Round.Visited, func(id agent.ID) bool { return slices.Contains(ids, id) })
}

// mostHomes bounds the folders kept for a harness while no perch runs for long enough to drop the unused.
const mostHomes = 64

// AddHomes remembers config folders that are in use. Past the limit, the oldest of the others are dropped.
func (s *State) AddHomes(harness string, inUse []string) {
	if s.Homes == nil {
		s.Homes = map[string][]string{}
	}
	others := slices.DeleteFunc(slices.Clone(s.Homes[harness]), func(dir string) bool { return slices.Contains(inUse, dir) })
	room := max(mostHomes-len(inUse), 0)
	s.Homes[harness] = append(others[max(len(others)-room, 0):], inUse...)
}

// DropHomes forgets config folders.
func (s *State) DropHomes(harness string, dirs []string) {
	left := slices.DeleteFunc(slices.Clone(s.Homes[harness]), func(dir string) bool { return slices.Contains(dirs, dir) })
	if len(left) == 0 {
		delete(s.Homes, harness)
		return
	}
	s.Homes[harness] = left
}

// Owned is an agent that perch launched: enough to list it after it ends and to resume it, and nothing secret.
type Owned struct {
	// Harness, Program, Dir and Home say what was started, from which file, where, and on which config folder.
	Harness   string `json:"harness"`
	Program   string `json:"program"`
	Dir       string `json:"dir"`
	Home      string `json:"home,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	Name      string `json:"name"`
	Named     bool   `json:"named,omitempty"`
	// CleanEnv keeps a resume to the allow-list too, and to the variables below.
	CleanEnv bool `json:"clean_env,omitempty"`
	// Passed names the variables that a resume needs from its own environment, with spaces between.
	Passed string `json:"passed,omitempty"`
	// Overridden names those that were given another value than the launcher's own, which therefore will not do.
	Overridden []string `json:"overridden,omitempty"`
	// Env holds the NAME=value entries, and Flags the arguments, that are plainly no secret. UnkeptFlags names the other flags.
	Env         []string `json:"env,omitempty"`
	Flags       []string `json:"flags,omitempty"`
	UnkeptFlags []string `json:"unkept_flags,omitempty"`
	// Watched is set if perch only read those flags, and was not told to use them. It then asks before it repeats one that skips permissions.
	Watched bool `json:"watched,omitempty"`
	// Parent is the agent that launched it.
	Parent agent.ID `json:"parent,omitempty"`
	Run    Run      `json:"run"`
}

// Take copies what a row says of its session.
func (o *Owned) Take(a agent.Agent) {
	o.Harness = a.Harness
	o.Dir = a.Cwd
	o.SessionID = a.SessionID
	o.Name = a.Name
	o.Named = a.Named
	o.Parent = a.Parent
}

// Row is the other way round.
func (o Owned) Row(id agent.ID) agent.Agent {
	return agent.Agent{
		ID: id, Parent: o.Parent, Harness: o.Harness, Name: o.Name, Named: o.Named, SessionID: o.SessionID, Cwd: o.Dir, Place: agent.Place{Kind: o.Run.Place},
	}
}

// Run is the process or job that an owned agent lives in. A resume replaces it, and the agent keeps its id.
type Run struct {
	// Row is the id that the process or job would have if perch only watched it.
	Row   agent.ID        `json:"row"`
	Place agent.PlaceKind `json:"place"`
	// PID and Start name the process, and are zero for a background job.
	PID   int       `json:"pid,omitempty"`
	Start uint64    `json:"start,omitempty"`
	Began time.Time `json:"began"`
	// Holder is the multiplexer's server, or whatever else holds its terminal.
	Holder proc.Ref `json:"holder,omitzero"`
	// Prompted is set until the agent has been seen to take its first instruction.
	Prompted bool `json:"prompted,omitempty"`
	// Delivery is written by the launch and by its sender, and never by a watcher.
	Delivery Delivery `json:"delivery,omitzero"`
	// Outcome, stopped or lost, is set with Ended once the run is known to be over.
	Outcome agent.State `json:"outcome,omitempty"`
	Ended   time.Time   `json:"ended,omitzero"`
}

// Rebooted reports whether the machine has started since the run began.
func (r Run) Rebooted(t proc.Table) bool {
	first, err := t.Get(1)
	return err == nil && first.Started.After(r.Began)
}

// WentDown reports whether a run in a terminal is over, and so is whatever held that.
func (r Run) WentDown(t proc.Table) bool {
	inTerminal := r.PID != 0 && r.Place != agent.PlaceHeadless && r.Place != agent.PlaceApp
	return inTerminal && proc.Ended(t, proc.Ref{PID: r.PID, Start: r.Start}) && (proc.Ended(t, r.Holder) || r.Rebooted(t))
}

// Own records an agent that perch launched.
func (s *State) Own(id agent.ID, o Owned) {
	if s.Owned == nil {
		s.Owned = map[agent.ID]Owned{}
	}
	s.Owned[id] = o
}

// Disown drops all that is kept of an agent that perch launched.
func (s *State) Disown(id agent.ID) {
	delete(s.Owned, id)
	delete(s.Ends, id)
	s.Forget(id)
}

// SelfReport is what a process last said of itself through `perch report`.
type SelfReport struct {
	PID    int         `json:"pid"`
	Start  uint64      `json:"start"`
	State  agent.State `json:"state"`
	Need   agent.Need  `json:"need,omitempty"`
	Detail string      `json:"detail,omitempty"`
	At     time.Time   `json:"at"`
	// Began is when the turn did, if that was reported too.
	Began time.Time `json:"began,omitzero"`
}

// Tell replaces a process's report.
func (s *State) Tell(id agent.ID, r SelfReport) {
	if s.Reports == nil {
		s.Reports = map[agent.ID]SelfReport{}
	}
	if before := s.Reports[id]; before.State == agent.Working || before.State == agent.Waiting {
		r.Began = before.Began
	} else if r.State == agent.Working {
		r.Began = r.At
	}
	s.Reports[id] = r
}

// Restore puts back what is remembered of an earlier file, if this one is missing or was begun since, and reports whether it did.
// Where both have something to say, this one's word stands.
func (s *State) Restore(remembered State) bool {
	begunSince := s.Version == 0 || s.FirstRun.After(remembered.FirstRun)
	if remembered.FirstRun.IsZero() || !begunSince {
		return false
	}
	s.FirstRun = remembered.FirstRun.UTC()
	s.LastingSince = cmp.Or(remembered.LastingSince, s.LastingSince)
	s.Seen = union(remembered.Seen, s.Seen)
	s.Muted = union(remembered.Muted, s.Muted)
	s.Marks = union(remembered.Marks, s.Marks)
	s.Names = union(remembered.Names, s.Names)
	s.Owned = union(remembered.Owned, s.Owned)
	s.Ends = union(remembered.Ends, s.Ends)
	s.Held = union(remembered.Held, s.Held)
	s.Reports = union(remembered.Reports, s.Reports)
	s.Pause = cmp.Or(s.Pause, remembered.Pause)
	s.Quotas = NewestQuotas(time.Now(), s.Quotas, remembered.Quotas)
	for harness, dirs := range remembered.Homes {
		s.AddHomes(harness, dirs)
	}
	if s.Round.At.IsZero() {
		s.Round = remembered.Round
		s.Round.Visited = slices.Clone(s.Round.Visited)
	}
	if s.Jump.From.Empty() && s.Jump.To.Empty() {
		s.Jump = remembered.Jump
	}
	return true
}

func union[V any](older, newer map[agent.ID]V) map[agent.ID]V {
	both := map[agent.ID]V{}
	maps.Copy(both, older)
	maps.Copy(both, newer)
	return both
}
