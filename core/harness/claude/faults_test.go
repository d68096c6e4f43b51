package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestATurnAfterTheClockWasSetBackIsDone(t *testing.T) {
	const busyAt, idleAt = 1798188462270, 1798188470220
	before := busyAt + time.Hour.Milliseconds()
	started := fields{"startedAt": fmt.Sprint(before)}
	b := newScene(t)
	b.at(before)
	b.register(270, "idle", started, fields{"statusUpdatedAt": fmt.Sprint(before)})
	b.expect("idle")

	b.at(busyAt)
	b.register(270, "busy", started, fields{"statusUpdatedAt": fmt.Sprint(busyAt)})
	b.expect("working")
	b.at(idleAt)
	b.transcribe(afterReply)
	b.register(270, "idle", started)
	b.expect("done: Tool finished.")
}

func TestASessionWithNoEntryHasAMomentToExit(t *testing.T) {
	b := newScene(t)
	b.register(270, "busy")
	id := b.expect("working").ID
	entry := filepath.Join(b.dir, "sessions", "270.json")
	b.must(os.Remove(entry))
	b.touched(entry)
	b.expect("working")
	b.later(exitGrace)
	b.expect("unknown: Its status file in " + filepath.Dir(entry) + " is gone")
	b.kill(270)
	if b.expectNone(); b.report.Endings[id] != "" {
		t.Errorf("ending %q, want a clean one", b.report.Endings[id])
	}
}

// exiting is a table whose processes leave cleanly just as they are looked up.
type exiting struct {
	*proctest.Table
	leave func()
}

func (t *exiting) Get(pid int) (proc.Process, error) {
	t.leave()
	return t.Table.Get(pid)
}

func TestACleanExitJustAfterTheEntryWasReadIsNoCrash(t *testing.T) {
	b := newScene(t)
	table := &exiting{b.table, func() {}}
	b.observer = newSpec(b.userHome).Observer(table, b.userHome)
	b.register(270, "busy")
	id := b.expect("working").ID
	b.register(270, "idle")
	table.leave = func() {
		b.must(os.RemoveAll(filepath.Join(b.dir, "sessions")))
		b.table.Remove(270)
	}
	b.expectNone()
	if ending := b.report.Endings[id]; ending != "" {
		t.Errorf("ending %q, want a clean one", ending)
	}
}

// stalling is a home in which a test can keep a read from ending.
type stalling struct {
	*home
	stall chan func(*home, *harness.Pass)
}

func (h stalling) Observe(p *harness.Pass) bool {
	if len(h.stall) > 0 {
		(<-h.stall)(h.home, p)
	}
	return h.home.Observe(p)
}

func TestAFileThatHangsStallsOnlyItsOwnRow(t *testing.T) {
	for name, hang := range map[string]func(s *session, p *harness.Pass, gate chan struct{}){
		"its entry": func(s *session, p *harness.Pass, gate chan struct{}) {
			s.reading.Run(p, true, func() documentRead[entry] {
				<-gate
				return s.document.read()
			})
		},
		"its transcript": func(s *session, p *harness.Pass, gate chan struct{}) {
			s.transcript.search.Run(p, true, func() string {
				<-gate
				return ""
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, gate, stall := newScene(t), make(chan struct{}), make(chan func(*home, *harness.Pass), 1)
			spec := newSpec(b.userHome)
			watch := spec.Watch
			spec.Watch = func(dir string) harness.Home { return stalling{watch(dir).(*home), stall} }
			b.observer = spec.Program(harness.Kit{Table: b.table, UserHome: b.userHome}).Observer
			b.register(270, "idle")
			b.register(271, "idle")
			b.must(os.Chtimes(filepath.Join(b.dir, "sessions/270.json"), b.news.Now, b.news.Now))
			b.await(agent.Idle, agent.Idle)

			stall <- func(h *home, p *harness.Pass) { hang(h.sessions.items["270.json"], p, gate) }
			b.register(271, "waiting-permission")
			b.await(agent.Idle, agent.Waiting)
			b.later(time.Minute)
			b.await(agent.Unknown, agent.Waiting)
			close(gate)
			b.await(agent.Idle, agent.Waiting)
		})
	}
}

// await observes, as the watch loop would, until the rows have those states in the order of their pids.
func (b *scene) await(want ...agent.State) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		var got []agent.State
		for _, s := range slices.SortedFunc(slices.Values(b.observe()), func(a, b harness.Sighting) int { return a.PID - b.PID }) {
			got = append(got, s.State)
		}
		if slices.Equal(got, want) {
			return
		}
		if b.report.Again.IsZero() || time.Now().After(deadline) {
			b.Fatalf("got %q, want %q", got, want)
		}
		b.later(time.Millisecond)
	}
}
