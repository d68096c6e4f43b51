package watch

import (
	"testing"
	"time"

	"perch/core/agent"
)

func TestRowsThatMayStayForDaysAreSeldomAskedAbout(t *testing.T) {
	f := focus{needy: []agent.Agent{
		{ID: "kept", Kept: true}, {ID: "looked", Local: agent.Local{Looked: true}}, {ID: "waits", State: agent.Waiting, Kept: true},
	}}
	asked := map[agent.ID]int{}
	start := time.Now()
	for passed := time.Duration(0); passed < time.Minute; passed += tick {
		for _, a := range f.round(start.Add(passed)) {
			asked[a.ID]++
		}
	}
	if asked["kept"] != 2 || asked["looked"] != 2 || asked["waits"] != 30 {
		t.Errorf("questions in a minute: %v", asked)
	}
	if canBeLookedAt(agent.Agent{Group: agent.GroupNeedsYou, SnoozedUntil: start}) {
		t.Error("a snoozed row is asked about")
	}
}
