package claude

import (
	"context"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// logsTimeout allows for the start of a large program on a busy machine.
const logsTimeout = 15 * time.Second

// A job has this size until a terminal attaches.
const firstColumns, firstRows = 200, 50

// replayer implements harness.Replayer.
type replayer struct {
	Table  proc.Table
	Runner run.Runner
}

// Replay gives the size of the worker's own terminal, since at any other the cursor moves land elsewhere.
// It fails with proc.ErrGone for a job that has no worker.
func (r replayer) Replay(ctx context.Context, a agent.Agent) (harness.Recording, error) {
	worker, err := proc.Find(r.Table, proc.Ref{PID: a.PID, Start: a.Local.Start})
	if err != nil {
		return harness.Recording{}, err
	}
	columns, rows, err := proc.TerminalSize(worker.TTY)
	if err != nil {
		columns, rows = firstColumns, firstRows
	}
	logs := jobCommand(a, "logs")
	logs.Timeout = logsTimeout
	output, err := r.Runner.Output(ctx, logs)
	return harness.Recording{Output: output, Columns: columns, Rows: rows}, err
}
