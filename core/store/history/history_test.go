package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

func newStore(t testing.TB) Store {
	return Store{Dir: t.TempDir(), Settings: func() config.History { return config.Defaults().History }}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reportOf(t testing.TB, s Store) Report {
	t.Helper()
	r, err := s.Report(Query{Now: time.Now(), Running: true, Rule: func(e Entry) (agent.AllowRule, bool) {
		return agent.AllowRule{Text: e.Command, Start: map[string]string{"git push upstream": "git push"}[e.Command]}, true
	}})
	must(t, err)
	return r
}

// wantStory compares the report, oldest first.
func wantStory(t *testing.T, s Store, want ...string) {
	t.Helper()
	var got []string
	for _, e := range slices.Backward(reportOf(t, s).Entries) {
		got = append(got, strings.TrimSpace(e.Name+" "+e.Describe()))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func approval(command string) Entry {
	return Entry{At: time.Now(), Kind: Waited, Need: agent.NeedApproval, Detail: "Bash: " + command, Command: command, Seconds: 10, Subject: Subject{
		Agent: "a1b2c3d4", Name: "api", Title: "Fix the flaky login test", Harness: "claude", SessionID: "6c1279ef-3956-47f9-95ae-35101032e782", Cwd: "/home/me/api",
	}}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	s := newStore(t)
	must(t, s.Append(approval("one"), approval("two")))
	info, err := os.Stat(s.Path())
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	must(t, os.Truncate(s.Path(), info.Size()-9))
	must(t, s.Append(approval("three")))
	wantStory(t, s, "api waited 10s: Bash: one", "api waited 10s: Bash: three")
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	s := newStore(t)
	const newer = "{\"version\":2}\nanything\n"
	must(t, os.WriteFile(s.Path(), []byte(newer), 0o600))
	_, err := s.Read()
	for _, err := range []error{err, s.Append(approval("make")), s.Clear()} {
		if err == nil || !strings.Contains(err.Error(), "a newer perch") {
			t.Errorf("the error is %v", err)
		}
	}
	if content, _ := os.ReadFile(s.Path()); string(content) != newer {
		t.Errorf("it is now %q", content)
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	s := newStore(t)
	var writers sync.WaitGroup
	for i := range 4 {
		writers.Go(func() {
			if err := s.Append(approval(fmt.Sprint("make ", i))); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if r := reportOf(t, s); r.Waits != 4 || r.WaitedSeconds != 40 {
		t.Errorf("%+v", r)
	}
}

// fill writes the file up to its limit, as Append would but faster.
func fill(t testing.TB, s Store) {
	must(t, s.Append(approval("make")))
	content, err := os.ReadFile(s.Path())
	must(t, err)
	header, line, _ := strings.Cut(string(content), "\n")
	must(t, os.WriteFile(s.Path(), []byte(header+"\n"+strings.Repeat(line, (sizeLimit-len(header)-1)/len(line))), 0o600))
}

func TestTheOldestGoBySizeAndByAge(t *testing.T) {
	s := newStore(t)
	fill(t, s)
	must(t, s.Append(approval("make the last one")))
	info, err := os.Stat(s.Path())
	must(t, err)
	if recent, _ := s.Recent(1); info.Size() > trimmedSize+100 || recent[0].Command != "make the last one" {
		t.Errorf("it has %d bytes, and ends in %+v", info.Size(), recent)
	}
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t)
		must(t, s.Append(approval("ancient")))
		time.Sleep(31 * 24 * time.Hour)
		wantStory(t, s)
		must(t, s.Append(approval("new")))
		if content, _ := os.ReadFile(s.Path()); strings.Contains(string(content), "ancient") {
			t.Errorf("it still holds %s", content)
		}
	})
}

func BenchmarkReportAtTheSizeLimit(b *testing.B) {
	s := newStore(b)
	fill(b, s)
	for b.Loop() {
		reportOf(b, s)
	}
}

func TestWhichCommandsGetARule(t *testing.T) {
	for command, wanted := range map[string]bool{
		"go test ./...":                      true,
		"git push origin main":               true,
		"git push upstream":                  false,
		"git push --force":                   false,
		"git push":                           false,
		"rm -r build":                        false,
		"deploy --token=hunter2hunter2":      false,
		"make " + strings.Repeat("all ", 50): false,
		"make…":                              false,
		"make\nmake install":                 false,
	} {
		s := newStore(t)
		refused := agent.Agent{Local: agent.Local{Call: agent.Call{Text: "git push --force && rm -r 'build'"}}}
		must(t, s.NoteAnswer(refused, "No", "menu", true))
		must(t, s.Clear())
		must(t, s.Append(approval(command)))
		if cost := reportOf(t, s).Approvals[0]; (cost.Rule.Text != "") != wanted || strings.Contains(cost.Detail, "hunter2") {
			t.Errorf("%q: %+v", command, cost)
		}
	}
}

// run is a recorder that a test hands snapshots, on a fake clock.
type run struct {
	snapshots chan agent.Snapshot
	stop      func()
	refusals  []Refusal
	readErr   error
	failing   atomic.Bool
}

func startRun(t *testing.T, s Store) *run {
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	r := &run{snapshots: make(chan agent.Snapshot), stop: func() {
		cancel()
		serving.Wait()
	}}
	recorder := Recorder{
		Store: s, Alive: func(pid int, _ uint64) bool { return pid == slowPID }, Home: func(agent.Agent) string { return "" },
		Refusals: func(context.Context, agent.Agent) ([]Refusal, error) { return r.refusals, r.readErr },
		Wrote:    func() {}, Report: func(err error) { r.failing.Store(err != nil) },
	}
	serving.Go(func() { recorder.Serve(ctx, r.snapshots) })
	t.Cleanup(r.stop)
	return r
}

// slowPID is a process that lives, listed or not.
const slowPID = 7

// show has the rows stand for ten seconds.
func (r *run) show(rows ...agent.Agent) {
	r.snapshots <- agent.Snapshot{Agents: rows}
	time.Sleep(10 * time.Second)
	synctest.Wait()
}

func row(name string, state agent.State, detail string) agent.Agent {
	a := agent.Agent{ID: agent.ID(name), Name: name, Harness: "claude", SessionID: name, State: state, Detail: detail, Since: time.Now()}
	switch state {
	case agent.Waiting:
		a.Need = agent.NeedApproval
		a.WaitID = a.Since.String()
		a.Local.Call = agent.Call{ID: "call", Text: detail, Command: true}
	case agent.Done, agent.Failed:
		a.Local.Finished = a.Since
	case agent.Stopped, agent.Lost:
		a.Group = agent.GroupEarlier
	}
	return a
}

func TestEachThingIsRecordedOnceAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t)
		first := startRun(t, s)
		hidden := row("hidden", agent.Waiting, "secret work")
		hidden.Hidden = true
		first.show(hidden, row("old", agent.Stopped, ""))
		first.show(row("api", agent.Working, ""))
		first.show(row("api", agent.Waiting, "make"))
		done := row("api", agent.Done, "Built.")
		done.Local.Finished = done.Since.Add(time.Millisecond)
		done.Receipt = agent.Receipt{Files: 1, Added: 2}
		first.show(done)
		done.State = agent.Idle
		asks := row("web", agent.Waiting, "make web")
		slow := row("slow", agent.Working, "")
		slow.PID = slowPID
		first.show(done, asks, slow, row("job", agent.Waiting, "make job"))
		first.stop()
		time.Sleep(time.Minute)

		second := startRun(t, s)
		second.show(done, asks)
		crashed := row("web", agent.Lost, "")
		crashed.Group = agent.GroupNeedsYou
		failed := row("api", agent.Failed, "Overloaded")
		second.show(failed, crashed, slow)
		second.show(failed, crashed, slow)
		wantStory(t, s,
			"api started (claude)", "api waited 10s: make", "api finished · "+done.Receipt.String()+": Built.",
			"web started (claude)", "slow started (claude)", "job started (claude)",
			"job waited at least 10s: make job", "no perch was recording, for up to 1m 0s", "job is gone",
			"api failed: Overloaded", "web waited 1m 20s: make web", "web was lost",
		)
	})
}

func TestAnApprovalThatWasOrMayHaveBeenRefusedGetsNoRule(t *testing.T) {
	for name, c := range map[string]struct {
		next     agent.State
		refusals []Refusal
		readErr  error
		wanted   bool
	}{
		"approved":           {next: agent.Working, refusals: []Refusal{{Call: "Bash: rm x"}}, wanted: true},
		"refused in records": {next: agent.Working, refusals: []Refusal{{Call: "Bash: make"}}},
		"turn dropped":       {next: agent.Idle},
		"records unreadable": {next: agent.Working, readErr: errors.New("no")},
		"killed":             {next: agent.Lost},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStore(t)
			r := startRun(t, s)
			r.refusals = c.refusals
			r.readErr = c.readErr
			r.show(row("api", agent.Waiting, "make"))
			r.show(row("api", c.next, ""))
			if cost := reportOf(t, s).Approvals[0]; (cost.Rule.Text == "make") != c.wanted || cost.Seconds != 10 {
				t.Errorf("%s: %+v", name, cost)
			}
		})
	}
}

func TestWhatCannotBeWrittenIsAProblemAndIsWrittenLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t)
		must(t, os.Mkdir(s.Path()+".tmp", 0o700))
		r := startRun(t, s)
		r.show(row("api", agent.Idle, ""))
		if !r.failing.Load() {
			t.Error("there is no problem")
		}
		must(t, os.Remove(s.Path()+".tmp"))
		time.Sleep(2 * retryDelay)
		synctest.Wait()
		if r.failing.Load() {
			t.Error("the problem stays")
		}
		wantStory(t, s, "api was already running (claude)")
	})
}

func TestEndedAgentsAreNotKeptInMemory(t *testing.T) {
	tr := tracker{}
	tr.restore(nil)
	for i := range 100_000 {
		tr.take(agent.Snapshot{Agents: []agent.Agent{row(fmt.Sprint(i/2), []agent.State{agent.Waiting, agent.Done}[i%2], "")}}, time.Now())
	}
	if len(tr.agents) != 1 {
		t.Errorf("it holds %d agents", len(tr.agents))
	}
}

func TestAHistoryThatIsOffStillAgesOut(t *testing.T) {
	s := newStore(t)
	must(t, s.Append(Entry{At: time.Now().Add(-48 * time.Hour), Kind: Failed}, Entry{At: time.Now(), Kind: Finished}))
	s.Settings = func() config.History { return config.History{Keep: 24 * time.Hour} }
	ended, end := context.WithCancel(t.Context())
	end()
	(&Recorder{Store: s}).Serve(ended, nil)
	content, err := os.ReadFile(s.Path())
	must(t, err)
	if strings.Contains(string(content), string(Failed)) || !strings.Contains(string(content), string(Finished)) {
		t.Errorf("the file has:\n%s", content)
	}
}
