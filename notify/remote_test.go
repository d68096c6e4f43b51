package notify

import (
	"testing"
	"time"

	"perch/core/agent"
)

func TestADroppedLinkRepeatsNoAlertAndLosesNoNewOne(t *testing.T) {
	asks, finished := waiting("api", "Bash: make"), done("web", time.Hour)
	asks.Machine, finished.Machine = "box", "box"
	stale := func(a agent.Agent) agent.Agent {
		a.State, a.Group, a.WaitID, a.Local.Remote.Stale = agent.Unknown, agent.GroupIdle, "", true
		return a
	}
	s, _ := startWith(t)
	s.see(asks, finished)
	s.shows("api · shop · box: Needs approval:\nBash: make", "web · shop · box: Finished:\nAll green.")
	s.see(stale(asks), stale(finished))
	s.shows()
	s.posted(s.see(asks, finished))
	s.see(stale(asks))
	asks.WaitID = "second"
	s.posted(s.see(asks), "sound")
}

func TestALinkCanNameARemoteAgent(t *testing.T) {
	if id, ok := ParseLink(link("k3f9x2md@Box-2")); !ok || id != "k3f9x2md@Box-2" {
		t.Errorf("%q, %v", id, ok)
	}
}
