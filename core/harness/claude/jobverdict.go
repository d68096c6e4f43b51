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
	// The job's file names the call that asks, where the transcript cannot.
	if live.State == agent.Waiting && live.Call.ID == "" && live.Need != agent.NeedDialog {
		live.Detail = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(j.file.Needs, "approve "), "answer: "), live.Detail)
	}
	if live.State == agent.Waiting || live.State == agent.Working {
		return live
	}
	if j.file.Tempo == tempoActive {
		// The file has yet to say whether the reply asks for something.
		if live.State == agent.Done && p.Within(flushGrace, c.worker.entry.StatusUpdatedAt.time()) {
			p.Unsettled = true
			return verdict{State: agent.Working, Since: c.worker.busySince}
		}
	} else if v, ok := j.recorded(); ok {
		return v
	}
	noOutcome := live.State == agent.Idle || live.State == agent.Unknown
	switch {
	case j.file.justMoved():
		return verdict{State: agent.Idle, Since: j.file.CreatedAt.Time, Detail: "Moved to the background"}
	case !noOutcome, j.transcript.ending == turnDropped:
		return live
	case j.file.State == jobWorking && j.file.Tempo != tempoActive:
		if j.file.Tempo == tempoBlocked || j.transcript.ending != turnNone {
			return live
		}
		return j.ended(agent.Done, j.file.Detail)
	case c.worker.busySince.IsZero() && p.Within(restartGrace/2, cmp.Or(j.file.UpdatedAt.Time, c.worker.process.Started)):
		// A worker registers as idle before it takes up its prompt.
		return verdict{State: agent.Working, Detail: "Starting"}
	}
	return live
}

func (j *job) unstaffed(p *pass, c crew) verdict {
	if v, ok := j.recorded(); ok && (j.file.Tempo != tempoActive || v.State == agent.Stopped) {
		return v
	}
	changed := j.file.UpdatedAt.Time
	if j.staffedAt.After(changed) {
		changed = j.staffedAt
	}
	fresh := !c.died && j.staffedAt.IsZero()
	switch {
	case c.supervised && p.Within(restartGrace, changed), fresh && p.Within(launchGrace, j.file.CreatedAt.Time),
		j.file.State == "crashed" && p.Within(restartGrace, j.file.UpdatedAt.Time):
		if j.file.justMoved() {
			return verdict{State: agent.Idle, Since: j.file.CreatedAt.Time, Detail: "Moved to the background"}
		}
		if fresh && j.file.State != "crashed" {
			return verdict{State: agent.Working, Detail: "Starting"}
		}
		if !c.died && j.file.State != "crashed" {
			return verdict{State: agent.Working, Detail: "Restarting"}
		}
		return verdict{State: agent.Working, Detail: "Restarting after a crash"}
	}
	return verdict{State: agent.Failed, Detail: "Its process ended before the job did", Since: j.file.UpdatedAt.Time}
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
		return verdict{State: agent.Stopped, Since: j.endedAt()}, true
	case jobBlocked:
		v := verdict{State: agent.Waiting, Need: agent.NeedQuestion, Detail: cmp.Or(j.file.Needs, j.file.Detail), Since: j.file.UpdatedAt.Time}
		if j.transcript.ending == turnReplied {
			v.Since = j.transcript.endedAt
		}
		v.Wait, v.InWords = cmp.Or(j.file.NeedsAsk.ID, v.Detail), true
		return v, true
	}
	return verdict{}, false
}

// ended takes the time from the transcript where it can, so that the file catching up is not a second event.
func (j *job) ended(state agent.State, detail string) verdict {
	v, ok := j.transcript.outcome()
	if !ok || v.State != state {
		v = verdict{State: state, Since: j.endedAt(), Finished: j.endedAt()}
	}
	v.Detail = cmp.Or(detail, v.Detail)
	return v
}

func (j *job) endedAt() time.Time {
	if j.file.State == jobWorking || j.file.LastTerminalAt.IsZero() {
		return j.file.UpdatedAt.Time
	}
	return j.file.LastTerminalAt.Time
}
