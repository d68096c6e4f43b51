package watch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

func stalled(why agent.Stall) func(agent.Agent) bool {
	return func(a agent.Agent) bool { return a.Stalled == why }
}

func TestAMessageLeftInTheBoxIsADraft(t *testing.T) {
	began := time.Now()
	row := &rowScreen{}
	for i, c := range []struct {
		after time.Duration
		box   harness.Box
		want  agent.Stall
	}{
		{0, harness.Box{Field: harness.Field{Draft: "fix"}}, ""},
		{draftGrace, harness.Box{Field: harness.Field{Draft: "fix it"}}, ""},
		{2 * draftGrace, harness.Box{Field: harness.Field{Draft: "fix it"}}, agent.StallDraft},
		{3 * draftGrace, harness.Box{}, ""},
		{4 * draftGrace, harness.Box{Field: harness.Field{Draft: "a title"}, Littered: true}, ""},
		{5 * draftGrace, harness.Box{Field: harness.Field{Draft: "a title"}, Littered: true}, ""},
	} {
		row.look.At = began.Add(c.after)
		row.take(harness.View{Shows: harness.ShowsBox, Box: c.box})
		s := harness.Sighting{Agent: agent.Agent{State: agent.Done}}
		row.noteDraft(&harness.Pass{News: harness.News{Now: row.look.At}}, &s)
		if s.Stalled != c.want {
			t.Errorf("step %d gave %q", i, s.Stalled)
		}
	}
}

func TestATurnIsSilentUntilItsRecordsAreWritten(t *testing.T) {
	t.Parallel()
	l, dir, longAgo := startLoop(t, Config{}), t.TempDir(), time.Now().Add(-2*longestSilence)
	write := func(name string, at time.Time) string {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, []byte(at.String()), 0o600) != nil || os.Chtimes(path, at, at) != nil {
			t.Fatal("cannot write", path)
		}
		return path
	}
	var sightings []harness.Sighting
	for i, id := range []agent.ID{"silent", "journal", "pending", "missing"} {
		s := l.running(id, agent.Working, onTTY(i+1, 0, string(id)))
		s.Since = longAgo
		s.Local.Transcript = write(string(id)+".db", longAgo)
		sightings = append(sightings, s)
	}
	sightings[2].Pending.On = agent.OnLimit
	sightings[3].Local.Transcript += ".gone"
	journal := write("journal.db-wal", time.Now())
	l.script(func() harness.Report { return harness.Report{Sightings: sightings, Paths: []string{journal}} })
	if _, list := l.await("silent", stalled(agent.StallSilent)); len(list.Where(stalled(agent.StallSilent))) != 1 || len(list.Outstanding()) > 0 {
		t.Errorf("the list is %+v", list)
	}
	write("silent.db", time.Now())
	l.await("silent", stalled(""))
}

func TestARefusalIsForgottenOnceTheAgentWorksAgain(t *testing.T) {
	t.Parallel()
	l := startLoop(t, Config{})
	api := l.running("api", agent.Idle, onTTY(1, 0, "a"))
	l.sight(api)
	l.await("api", in(agent.Idle))
	refused := time.Now().UTC()
	if err := l.State.Update(func(s *state.State) { s.Mark("api", func(m *state.Marks) { m.Refused = refused }) }); err != nil {
		t.Fatal(err)
	}
	l.await("api", stalled(agent.StallRefused))
	for _, next := range []agent.State{agent.Working, agent.Idle} {
		l.sight(recordedAs(api, harness.Verdict{State: next, Since: refused.Add(time.Second)}))
		if a, _ := l.await("api", in(next)); a.Outstanding() {
			t.Errorf("it is %+v", a)
		}
	}
}
