package harness

import (
	"context"

	"perch/core/agent"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// JobStopper is a program whose background jobs are ended by a command, since a killed one would be started again.
type JobStopper interface {
	Stop(a agent.Agent) run.Command
}

// Jobs is a program that has background jobs. It is safe for concurrent use.
type Jobs interface {
	// Attach returns the command that shows a job in a terminal. Closing that leaves the job running.
	Attach(a agent.Agent) run.Command
	// Viewers returns the processes that show a job in a terminal now.
	Viewers(a agent.Agent) []proc.Process
}

// ViewChecker is Jobs that can say whether one process still shows a job, with no search.
type ViewChecker interface {
	Views(p proc.Process, a agent.Agent) bool
}

// Replayer is a program that can give a background job's terminal output without attaching to it.
type Replayer interface {
	Replay(ctx context.Context, a agent.Agent) (Recording, error)
}

// Recording is raw terminal output, and the size of the terminal that it was drawn for.
type Recording struct {
	Output        []byte
	Columns, Rows int
}

// JobStarter is a Starter that can also start a session in the background.
type JobStarter interface {
	// StartJob returns the job, and the id of its row.
	StartJob(ctx context.Context, s Session) (agent.Job, agent.ID, error)
}

// JobResumer is a program that can start a stopped background job again.
type JobResumer interface {
	ResumeJob(a agent.Agent) run.Command
}
