package claude

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"time"

	"perch/core/harness"

	"perch/core/agent"
	"perch/core/sys/run"
)

const jobID = "7bb2da44"

func (b *scene) writeJob(sample string, changes ...fields) {
	b.write("jobs/"+jobID+"/state.json", b.edited("jobs/state-"+sample+".json", changes...))
}

func (b *scene) registerWorker(pid int, status string) {
	b.register(pid, "bg-waiting", fields{"status": `"` + status + `"`})
}

func (b *scene) justNow() fields {
	now := `"` + b.news.Now.Format(time.RFC3339Nano) + `"`
	return fields{"updatedAt": now}
}

func TestTheStateOfAJob(t *testing.T) {
	for _, c := range []struct {
		file    string
		changes fields
		// worker is the registry's status, or empty for no process.
		worker string
		want   string
	}{
		{"working", nil, "busy", "working"},
		{"permission", nil, "waiting", "waiting/approval: Bash: touch bg.txt"},
		{"needs-input", nil, "idle", "waiting/question: which branch?"},
		{"done", nil, "idle", "done: parser added"},
		{"idle-unclassified", nil, "idle", "done: All done, the tests pass."},
		{"done", fields{"tempo": `"active"`}, "busy", "working"},
		{"moved", nil, "idle", "idle: Moved to the background"},
		{"failed", nil, "idle", "failed: API Error: 400 mock error"},
		{"stopped", nil, "", "stopped"},
		{"done", nil, "", "done: parser added"},
		{"needs-input", nil, "", "waiting/question: which branch?"},
		{"working", nil, "", "failed: Its process ended before the job did"},
		{"permission", nil, "", "failed: Its process ended before the job did"},
	} {
		t.Run(fmt.Sprint(c.file, " ", c.worker), func(t *testing.T) {
			b := newScene(t)
			b.writeJob(c.file, c.changes)
			if c.worker != "" {
				b.registerWorker(3116, c.worker)
			}
			if s := b.expect(c.want); s.Place != (agent.Place{Kind: agent.PlaceBackground, Target: jobID}) {
				t.Errorf("its place is %v", s.Place)
			}
		})
	}
}

func TestAKilledWorkerIsWorkingWhileItsDaemonLives(t *testing.T) {
	b := newScene(t)
	b.start(3000, b.longAgo(), "daemon", "run")
	b.writeJob("working")
	b.registerWorker(3116, "busy")
	before := b.expect("working")

	b.kill(3116)
	b.expect("working: Restarting after a crash")
	b.writeJob("working", fields{"state": `"running"`, "tempo": `"idle"`}, b.justNow())
	b.registerWorker(3200, "idle")
	if after := b.expect("working: Starting"); after.ID != before.ID || after.PID != 3200 {
		t.Errorf("before %+v, after %+v", before, after)
	}

	b.kill(3200)
	b.kill(3000)
	b.expect("failed: Its process ended before the job did")
}

func TestAWorkerThatLeavesCleanlyHasNotCrashed(t *testing.T) {
	b := newScene(t)
	b.start(3000, b.longAgo(), "daemon", "run")
	b.writeJob("working")
	b.registerWorker(3116, "busy")
	b.expect("working")
	b.must(os.Remove(b.dir + "/sessions/3116.json"))
	b.kill(3116)
	b.expect("working: Restarting")
}

func TestAnOldJobNeedsNoWatches(t *testing.T) {
	b := newScene(t)
	b.writeJob("done")
	b.later(48 * time.Hour)
	if b.expect("done: parser added"); len(b.report.Paths) != 2 {
		t.Errorf("watching %q", b.report.Paths)
	}
}

func TestOnlyAClientOfThatVeryJobIsAViewer(t *testing.T) {
	b := newScene(t)
	b.writeJob("done")
	b.start(10, time.Minute, "attach", "00000000")
	b.start(11, time.Minute, "agents")
	if len(b.expect("done: parser added").Local.Job.Viewers) > 0 {
		t.Error("viewed, with no client")
	}
	viewer := b.start(12, time.Minute, "attach", jobID)
	job := b.expect("done: parser added")
	b.dir += "-other"
	b.start(13, time.Minute, "attach", jobID)
	if got := (jobControl{harness.Kit{Table: b.table, UserHome: b.userHome}}).Viewers(job.Agent); !slices.Equal(job.Local.Job.Viewers, []int{12}) || len(got) != 1 || got[0] != viewer {
		t.Errorf("viewers: %+v", got)
	}
}

type printer struct{ run.Runner }

func (printer) Output(_ context.Context, c run.Command) ([]byte, error) {
	return []byte(strings.Join(c.Argv, " ")), nil
}

func TestAJobWhoseTerminalCannotBeMeasuredIsReplayedAtItsFirstSize(t *testing.T) {
	b := newScene(t)
	b.writeJob("working")
	b.registerWorker(31160, "busy")
	job := b.expect("working")
	got, err := jobControl{harness.Kit{Table: b.table, Runner: printer{}}}.Replay(t.Context(), job.Agent)
	if err != nil || string(got.Output) != "claude logs "+jobID || got.Columns != 200 || got.Rows != 50 {
		t.Errorf("got %q at %dx%d, %v", got.Output, got.Columns, got.Rows, err)
	}
}
