package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestTheIDFollowsTheProcess(t *testing.T) {
	b := newScene(t)
	b.transcribe(afterReply)
	b.register(270, "idle")
	before := b.expect("done: Tool finished.")
	b.register(270, "renamed", fields{"sessionId": `"cleared"`})
	if after := b.expect("idle"); after.ID != before.ID || !after.Named || after.Title != "" {
		t.Errorf("before %+v, after %+v", before, after)
	}
	b.register(271, "idle")
	if both := b.observe(); len(both) != 2 || both[0].ID == both[1].ID {
		t.Errorf("two sessions in one folder gave %+v", both)
	}
}

func TestHowASessionLeaves(t *testing.T) {
	for want, leave := range map[harness.Ending]func(*scene){
		harness.Vanished: func(b *scene) { b.kill(270) },
		harness.Moved:    func(b *scene) { b.register(270, "idle", fields{"parkedJobId": `"7b5cb7c2"`}) },
		// The death is heard of before the removal of the file.
		"": func(b *scene) { b.must(os.Remove(filepath.Join(b.dir, "sessions/270.json"))); b.kill(270) },
	} {
		b := newScene(t)
		b.register(270, "idle")
		id := b.expect("idle").ID
		leave(b)
		if b.expectNone(); b.report.Endings[id] != want {
			t.Errorf("ending %q, want %q", b.report.Endings[id], want)
		}
	}
}

func TestARecycledPidAndASpareAreNoRows(t *testing.T) {
	b := newScene(t)
	b.start(270, time.Second, "--version")
	b.register(270, "busy", fields{"procStart": `"1"`})
	b.start(271, time.Second, "--version")
	b.register(271, "busy", fields{"procStart": `null`})
	b.register(272, "bg-spare")
	b.expectNone()
}

func TestPlacesWithNoTerminal(t *testing.T) {
	for entrypoint, want := range map[string]agent.PlaceKind{"sdk-cli": agent.PlaceHeadless, "claude-vscode": agent.PlaceApp, "cli": agent.PlaceTerminal} {
		b := newScene(t)
		b.register(270, "idle", fields{"entrypoint": `"` + entrypoint + `"`})
		if got := b.expect("idle").Place.Kind; got != want {
			t.Errorf("%s is in %s, want %s", entrypoint, got, want)
		}
	}
}

func TestASessionIsAtLeastAsOldAsItsEntrySays(t *testing.T) {
	b := newScene(t)
	b.table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 270}}})
	b.register(270, "idle", fields{"startedAt": fmt.Sprint(sampleTime)})
	if s := b.expect("idle"); !s.Started.Equal(time.UnixMilli(sampleTime)) {
		t.Errorf("started at %v", s.Started)
	}
}
