package notify

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
)

func TestAMessageThatHasNoRowIsToldOnceAndNotInAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		snapshots := make(chan agent.Snapshot)
		var told []string
		go HandedBack(t.Context(), snapshots, func(_, body string) { told = append(told, body) })
		problems := []agent.Problem{{Source: "held message", Message: "here"}, {Source: "files"}, {Source: "held message on box", Message: "there"}}
		api := working("api")
		old := agent.Problem{Source: "held message", Message: "from before the start"}
		listed := agent.Problem{Source: "held message", Message: "for " + string(api.ID)}
		snapshots <- agent.Snapshot{Problems: []agent.Problem{old}}
		snapshots <- agent.Snapshot{Problems: []agent.Problem{old, listed}, Agents: []agent.Agent{api}}
		snapshots <- agent.Snapshot{Problems: []agent.Problem{old, listed}}
		snapshots <- agent.Snapshot{Problems: problems[:2]}
		snapshots <- agent.Snapshot{Problems: problems, QuietUntil: morning}
		snapshots <- agent.Snapshot{Problems: problems, Paused: true}
		synctest.Wait()
		if !slices.Equal(told, []string{"here"}) {
			t.Errorf("in the pause: %q", told)
		}
		snapshots <- agent.Snapshot{Problems: problems}
		synctest.Wait()
		if !slices.Equal(told, []string{"here", "there"}) {
			t.Errorf("after it: %q", told)
		}
	})
}

func TestAMessageThatIsHandedBackGoesByTheRules(t *testing.T) {
	s := reminding(t, working("api"))
	api := row("api", agent.Idle, agent.GroupNeedsYou, "All green.")
	api.Stalled = agent.StallHandedBack
	api.Local.HandedBack = "it has a draft"
	api.Place.Kind = agent.PlaceHeadless
	words := "Its held message was not sent:\nit has a draft. `perch send --cancel " + string(api.ID) + "` prints it"
	s.posted(s.see(api), "sound")
	s.shows("api · shop: " + words)
	s.newsAt(s.idle(6*time.Minute, api), 5)
	s.shows("api · shop: Reminder · " + words)
	s.posted(s.restart(api))
	api.Muted = true
	s.see(api)
	s.newsAt(s.idle(time.Hour, api))
}
