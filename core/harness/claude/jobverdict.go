package claude

import (
	"cmp"
	"strings"
	"time"

	"perch/core/agent"
)

const (
	// restartGrace is how long the daemon gets to start or restart a worker; it takes about ten seconds.
	restartGrace = time.Minute
	// launchGrace is how long a new job gets for its daemon to be noticed.
	launchGrace = 10 * time.Second
)

// judge gives a job's state. A live worker's word comes first, since the file's `state` lags and leads.
func (j *job) judge(p *pass, homeDir string, c crew) verdict {
	if c.worker == nil {
		return j.unstaffed(p, c)
	}
	live := c.worker.judge(p, homeDir, j.transcript, time.Time{})
	if live.state == agent.Waiting && live.detail == "" {
		live.detail = strings.TrimPrefix(strings.TrimPrefix(j.file.Needs, "approve "), "answer: ")
	}
	if live.state == agent.Waiting || live.state == agent.Working {
		return live
	}
	if j.file.Tempo == tempoActive {
		// The file has yet to say whether the reply asks for something.
		if live.state == agent.Done && p.within(flushGrace, c.worker.entry.StatusUpdatedAt.time()) {
			p.Unsettled = true
			return verdict{state: agent.Working, since: c.worker.busySince}
		}
	} else if v, ok := j.recorded(); ok {
		return v
	}
	noOutcome := live.state == agent.Idle || live.state == agent.Unknown
	switch {
	case j.file.justMoved():
		return verdict{state: agent.Idle, since: j.file.CreatedAt.Time, detail: "Moved to the background"}
	case !noOutcome, j.transcript.ending == turnDropped:
		return live
	case j.file.State == jobWorking && j.file.Tempo != tempoActive:
		if j.file.Tempo == tempoBlocked || j.transcript.ending != turnNone {
			return live
		}
		return j.ended(agent.Done, j.file.Detail)
	case c.worker.busySince.IsZero() && p.within(restartGrace/2, cmp.Or(j.file.UpdatedAt.Time, c.worker.process.Started)):
		// A worker registers as idle before it takes up its prompt.
		return verdict{state: agent.Working, detail: "Starting"}
	}
	return live
}

func (j *job) unstaffed(p *pass, c crew) verdict {
	if v, ok := j.recorded(); ok && (j.file.Tempo != tempoActive || v.state == agent.Stopped) {
		return v
	}
	changed := j.file.UpdatedAt.Time
	if j.staffedAt.After(changed) {
		changed = j.staffedAt
	}
	fresh := !c.died && j.staffedAt.IsZero()
	switch {
	case c.supervised && p.within(restartGrace, changed), fresh && p.within(launchGrace, j.file.CreatedAt.Time),
		j.file.State == "crashed" && p.within(restartGrace, j.file.UpdatedAt.Time):
		if j.file.justMoved() {
			return verdict{state: agent.Idle, since: j.file.CreatedAt.Time, detail: "Moved to the background"}
		}
		if fresh && j.file.State != "crashed" {
			return verdict{state: agent.Working, detail: "Starting"}
		}
		return verdict{state: agent.Working, detail: "Restarting after a crash"}
	}
	return verdict{state: agent.Failed, detail: "Its process ended before the job did", since: j.file.UpdatedAt.Time}
}

// recorded returns the end that the file gives for the last turn, if it gives one.
func (j *job) recorded() (verdict, bool) {
	switch j.file.State {
	case jobDone:
		// An interrupted turn leaves the file's earlier verdict standing.
		return j.ended(agent.Done, j.file.Detail), j.transcript.ending != turnDropped || !j.staffed
	case jobFailed:
		return j.ended(agent.Failed, j.file.Detail), true
	case jobStopped:
		return verdict{state: agent.Stopped, since: j.endedAt()}, true
	case jobBlocked:
		v := verdict{state: agent.Waiting, need: agent.NeedQuestion, detail: cmp.Or(j.file.Needs, j.file.Detail), since: j.file.UpdatedAt.Time}
		if j.transcript.ending == turnReplied {
			v.since = j.transcript.endedAt
		}
		v.wait, v.inWords = cmp.Or(j.file.NeedsAsk.ID, v.detail), true
		return v, true
	}
	return verdict{}, false
}

// ended takes the time from the transcript where it can, so that the file catching up is not a second event.
func (j *job) ended(state agent.State, detail string) verdict {
	v, ok := j.transcript.outcome()
	if !ok || v.state != state {
		v = verdict{state: state, since: j.endedAt(), finished: j.endedAt()}
	}
	v.detail = cmp.Or(detail, v.detail)
	return v
}

func (j *job) endedAt() time.Time {
	if j.file.State == jobWorking || j.file.LastTerminalAt.IsZero() {
		return j.file.UpdatedAt.Time
	}
	return j.file.LastTerminalAt.Time
}
