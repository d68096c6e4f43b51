package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/run"
)

// listingPace is slow because one listing costs a quarter of a second of processor time.
const listingPace = 30 * time.Second

// listed is a row of `claude agents --json --all`.
type listed struct {
	PID        int        `json:"pid"`
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Cwd        string     `json:"cwd"`
	SessionID  string     `json:"sessionId"`
	Status     status     `json:"status"`
	WaitingFor waitingFor `json:"waitingFor"`
	State      jobState   `json:"state"`
}

// listing is the fallback for files that cannot be understood: Claude Code's own account of its sessions.
type listing struct {
	askedAt time.Time
	asking  bool
	rows    []listed
	err     error
	// waits counts the waits seen in each session, since a listing does not tell one from the next.
	waits map[agent.ID]int
	// troubles holds those of this pass.
	troubles []string
}

// hear begins a pass.
func (l *listing) hear(p *harness.Pass, homeDir string) {
	if len(l.troubles) == 0 {
		// A listing from before the files recovered must not stand in for them later.
		*l = listing{askedAt: l.askedAt, asking: l.asking, waits: map[agent.ID]int{}}
	}
	l.troubles = nil
	if output, arrived := p.Outputs[homeDir]; arrived {
		l.asking = false
		l.rows = nil
		l.err = output.Err
		if l.err == nil {
			l.err = json.Unmarshal(output.Stdout, &l.rows)
		}
	}
}

// add puts a row in the pass. One with trouble gets the listing's state, or else an unknown one.
func (l *listing) add(p *harness.Pass, s harness.Sighting, trouble string) {
	if trouble != "" {
		l.troubles = append(l.troubles, trouble)
		l.correct(&s, harness.Unknown("Its status cannot be read: "+trouble))
	}
	p.Sightings = append(p.Sightings, s)
}

func (l *listing) correct(s *harness.Sighting, v harness.Verdict) {
	s.Why = "its files cannot be understood, so `claude agents` is asked"
	var sameWait string
	if i := slices.IndexFunc(l.rows, func(row listed) bool { return row.is(s.Agent) }); i >= 0 {
		row := l.rows[i]
		s.Name = cmp.Or(row.Name, s.Name)
		s.Cwd = cmp.Or(row.Cwd, s.Cwd)
		s.SessionID = cmp.Or(row.SessionID, s.SessionID)
		v = cmp.Or(row.verdict(), v)
		if v.State != agent.Waiting {
			l.waits[s.ID]++
		} else if s.State == agent.Waiting && l.waits[s.ID] == 0 {
			// It is taken for the wait that the file last told of, which has had its alert.
			sameWait = s.WaitID
		}
	}
	v.Wait = fmt.Sprint("listed ", l.waits[s.ID])
	v.ApplyTo(s)
	s.WaitID = cmp.Or(sameWait, s.WaitID)
}

// ask ends a pass. If that had trouble, it tells of it and has the listing fetched when one is due.
func (l *listing) ask(p *harness.Pass, homeDir, program string) {
	if len(l.troubles) == 0 {
		return
	}
	if !l.asking && !p.Within(listingPace, l.askedAt) {
		l.asking = true
		l.askedAt = p.Now
		command := commandIn(homeDir, program, "agents", "--json", "--all")
		command.Timeout = 20 * time.Second
		p.Commands = map[string]run.Command{homeDir: command}
	}
	p.Unsettled = p.Unsettled || l.asking
	if l.err != nil {
		p.Problem("%s, and `claude agents` failed too: %v", slices.Min(l.troubles), run.WithoutOutput(l.err))
	} else {
		p.Problem("%s; asking `claude agents` every %.0f s instead", slices.Min(l.troubles), listingPace.Seconds())
	}
}

func (row listed) is(a agent.Agent) bool {
	if a.Local.Job != nil {
		return row.ID == a.Local.Job.ID
	}
	return row.PID == a.PID
}

// verdict is Undecided for a row that does not tell.
func (row listed) verdict() harness.Verdict {
	switch {
	case row.Status == statusWaiting && row.WaitingFor == forDialog:
	case row.Status == statusWaiting && row.WaitingFor == forPermission:
		return harness.Verdict{State: agent.Waiting, Need: agent.NeedApproval}
	case row.Status == statusWaiting, row.Status != statusBusy && row.State == jobBlocked:
		return harness.Verdict{State: agent.Waiting, Need: agent.NeedQuestion}
	case row.Status == statusBusy:
		return harness.Verdict{State: agent.Working}
	case row.State == jobDone, row.State == jobFailed, row.State == jobStopped:
		// Both programs spell these alike.
		return harness.Verdict{State: agent.State(row.State)}
	case row.Status.resting():
		return harness.Verdict{State: agent.Idle}
	}
	return harness.Undecided()
}
