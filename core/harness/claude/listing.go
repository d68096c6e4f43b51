package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// listingPace is slow because one listing costs a quarter of a second of processor time.
const listingPace = 30 * time.Second

// doubt is a sighting whose files cannot be understood.
type doubt struct {
	index  int
	reason string
}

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

// listing is the fallback: Claude Code's own account of its sessions.
type listing struct {
	askedAt time.Time
	asking  bool
	rows    []listed
	err     error
	// waits counts the waits seen in each session, since a listing does not tell one from the next.
	waits map[agent.ID]int
}

// settle gives the doubtful sightings the listing's state, or else an unknown one.
func (l *listing) settle(p *pass, homeDir, program string, sightings []harness.Sighting, doubts []doubt) {
	if output, arrived := p.Outputs[homeDir]; arrived {
		l.asking, l.rows, l.err = false, nil, output.Err
		if l.err == nil {
			l.err = json.Unmarshal(output.Stdout, &l.rows)
		}
	}
	if len(doubts) == 0 {
		// A listing from before the files recovered must not stand in for them later.
		l.rows, l.err, l.waits = nil, nil, nil
		return
	}
	if !l.asking && !p.Within(listingPace, l.askedAt) {
		l.asking, l.askedAt = true, p.Now
		command := commandIn(homeDir, program, "agents", "--json", "--all")
		command.Timeout = 20 * time.Second
		p.Commands[homeDir] = command
	}
	p.Unsettled = p.Unsettled || l.asking

	for _, d := range doubts {
		s := &sightings[d.index]
		v := verdict{State: agent.Unknown, Detail: "Its status cannot be read: " + d.reason}
		var sameWait string
		if l.waits == nil {
			l.waits = map[agent.ID]int{}
		}
		if i := slices.IndexFunc(l.rows, func(row listed) bool { return row.is(s.Agent) }); i >= 0 {
			row := l.rows[i]
			s.Name, s.Cwd, s.SessionID = cmp.Or(row.Name, s.Name), cmp.Or(row.Cwd, s.Cwd), cmp.Or(row.SessionID, s.SessionID)
			if v = row.verdict(v); v.State != agent.Waiting {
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
	reason := slices.MinFunc(doubts, func(a, b doubt) int { return strings.Compare(a.reason, b.reason) }).reason
	if l.err != nil {
		p.Problems = append(p.Problems, fmt.Sprintf("%s, and `claude agents` failed too: %v", reason, l.err))
	} else {
		p.Problems = append(p.Problems, fmt.Sprintf("%s; asking `claude agents` every %.0f s instead", reason, listingPace.Seconds()))
	}
}

func (row listed) is(a agent.Agent) bool {
	if a.Local.Job != nil {
		return row.ID == a.Local.Job.ID
	}
	return row.PID == a.PID
}

func (row listed) verdict(otherwise verdict) verdict {
	switch {
	case row.Status == statusWaiting && row.WaitingFor == forDialog:
		return otherwise
	case row.Status == statusWaiting && row.WaitingFor == forPermission:
		return verdict{State: agent.Waiting, Need: agent.NeedApproval}
	case row.Status == statusWaiting, row.Status != statusBusy && row.State == jobBlocked:
		return verdict{State: agent.Waiting, Need: agent.NeedQuestion}
	case row.Status == statusBusy:
		return verdict{State: agent.Working}
	case row.State == jobDone:
		return verdict{State: agent.Done}
	case row.State == jobFailed:
		return verdict{State: agent.Failed}
	case row.State == jobStopped:
		return verdict{State: agent.Stopped}
	case row.Status == statusIdle, row.Status == statusShell:
		return verdict{State: agent.Idle}
	}
	return otherwise
}
