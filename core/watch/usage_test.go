package watch

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

func TestUsageAloneGivesNoSnapshotDuringATurn(t *testing.T) {
	l := startLoop(t, Config{})
	row := l.running("a", agent.Working, onTTY(10, 1, ""))
	row.Place.Kind = agent.PlaceHeadless
	l.sight(row)
	l.await("a", in(agent.Working))

	row.Usage.ContextTokens = 900
	observed := make(chan bool, 1)
	counted := row
	l.script(func() harness.Report {
		select {
		case observed <- true:
		default:
		}
		return harness.Report{Sightings: []harness.Sighting{counted}}
	})
	<-observed
	l.post(func() {}) // the step is over once the loop takes this
	if a, _ := l.Latest().Find("a"); a.Usage.ContextTokens != 0 {
		t.Error("usage alone was published")
	}
	row.Detail = "Bash: make"
	l.sight(row)
	l.await("a", func(a agent.Agent) bool { return a.Usage.ContextTokens == 900 })
}

func TestAQuotaOutlastsItsSessionAndLeavesAtItsReset(t *testing.T) {
	l := startLoop(t, Config{})
	report := func(account string, left time.Duration) {
		q := agent.Quota{Harness: "puppet", Account: account, UsedPercent: 41, AsOf: time.Now(), ResetsAt: time.Now().Add(left)}
		l.script(func() harness.Report { return harness.Report{Quotas: []state.Quota{{Quota: q, Home: "/" + account}}} })
	}
	report("default", time.Hour)
	l.awaitList("an account with no name", func(s agent.Snapshot) bool { return len(s.Quotas) == 1 && s.Quotas[0].Account == "" })
	report("work", 2*time.Hour)
	l.awaitList("two with names", func(s agent.Snapshot) bool { return len(s.Quotas) == 2 && s.Quotas[0].Account == "default" })
	l.awaitStored("both", func(s state.State) bool { return len(s.Quotas) == 2 })
	l.sight()
	l.update(func(s *state.State) { s.Quotas[1].ResetsAt = time.Now().Add(300 * time.Millisecond) })
	l.awaitList("the reset", func(s agent.Snapshot) bool { return len(s.Quotas) == 1 })
}
