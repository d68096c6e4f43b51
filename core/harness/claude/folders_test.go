package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
)

func TestAccountsAreNamedOnlyWhenThereAreSeveral(t *testing.T) {
	b := newScene(t)
	b.register(270, "idle")
	if s := b.expect("idle"); s.Account != "" {
		t.Errorf("a lone account is called %q", s.Account)
	}
	b.dir = filepath.Join(b.userHome, ".claude-work")
	b.register(271, "idle")
	if both := b.observe(); len(both) != 2 || both[0].Account != "default" || both[1].Account != "work" || len(b.report.Homes) != 2 {
		t.Errorf("got %+v in %q", both, b.report.Homes)
	}
}

func TestAFolderThatIsNamedNoMoreIsWatchedOnlyIfInUse(t *testing.T) {
	b := newScene(t)
	used, unused := filepath.Join(b.userHome, "used"), filepath.Join(b.userHome, "unused")
	b.dir = unused
	b.writeJob("done")
	b.dir = used
	b.news.Homes = []string{used, unused}
	b.register(270, "idle")
	if len(b.observe()) != 2 || len(b.report.Homes) != 2 {
		t.Fatalf("named, the folders are %q", b.report.Homes)
	}
	if b.expect("idle"); len(b.report.Homes) != 1 || b.report.Homes[0] != used || b.report.Endings[jobRowID(unused, jobID)] != harness.Withdrawn {
		t.Errorf("named no more, the folders are %q and the endings %q", b.report.Homes, b.report.Endings)
	}
}

func TestThrowawayFoldersAreDroppedAndOneWithAJobIsKept(t *testing.T) {
	b := newScene(t)
	for pid := 100; pid < 140; pid++ {
		b.dir = filepath.Join(b.userHome, fmt.Sprint("throwaway", pid))
		b.register(pid, "idle")
		b.expect("idle")
		b.news.Remembered = append(b.news.Remembered, b.report.Homes...)
		// Half of them are killed, and leave their entry.
		if pid%2 == 0 {
			b.must(os.RemoveAll(b.dir))
		}
		b.kill(pid)
		b.expectNone()
	}
	b.dir = filepath.Join(b.userHome, "kept")
	b.writeJob("done")
	b.news.Remembered = append(b.news.Remembered, b.dir)
	for _, when := range []string{"in the same run", "after a restart"} {
		b.observe()
		b.expect("done: parser added")
		if watched := strings.Join(b.report.Paths, "\n"); strings.Contains(watched, "throwaway1") {
			t.Errorf("%s it watches:\n%s", when, watched)
		}
		b.observer = newSpec(b.userHome).Observer(b.table, b.userHome)
	}
}

func TestATornFileKeepsItsRowAndALastingFailureFallsBackOnTheListing(t *testing.T) {
	b := newScene(t)
	b.register(270, "busy")
	b.expect("working")
	b.write("sessions/270.json", []byte(`{"pid":270,"sessionId":"x"}old bytes`))
	b.must(os.Chtimes(filepath.Join(b.dir, "sessions/270.json"), b.news.Now, b.news.Now))
	b.expect("working")

	b.later(tornGrace)
	if s := b.observe(); len(s) != 1 || s[0].State != agent.Unknown || len(b.report.Problems) != 1 || len(b.report.Commands) != 1 {
		t.Fatalf("got %+v", b.report)
	}
	b.news.Outputs = map[string]harness.Output{b.dir: {Stdout: b.sample("listing.json")}}
	if b.expect("idle"); len(b.report.Problems) != 1 || len(b.report.Commands) != 0 {
		t.Errorf("got %+v", b.report)
	}

	b.register(270, "busy")
	if b.expect("working"); len(b.report.Problems) != 0 {
		t.Errorf("still a problem: %q", b.report.Problems)
	}
}

func TestAFolderThatCannotBeReadKeepsItsRows(t *testing.T) {
	b := newScene(t)
	b.register(270, "busy")
	b.expect("working")
	folder := filepath.Join(b.dir, "sessions")
	b.must(os.Rename(folder, folder+".away"))
	b.write("sessions", nil) // permissions would not stop root
	b.expect("working")

	b.later(tornGrace)
	if s := b.observe(); len(s) != 1 || s[0].State != agent.Unknown || len(b.report.Problems) == 0 {
		t.Fatalf("got %+v", b.report)
	}
	b.must(os.Remove(folder))
	b.must(os.Rename(folder+".away", folder))
	if b.expect("working"); len(b.report.Problems) != 0 {
		t.Errorf("still a problem: %q", b.report.Problems)
	}
}
