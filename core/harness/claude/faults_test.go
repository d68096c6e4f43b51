package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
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
