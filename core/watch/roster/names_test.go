package roster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

func called(id agent.ID, name string, age time.Duration) harness.Sighting {
	s := session(id, agent.Idle, age)
	s.Name = name
	s.Harness = "claude"
	s.SessionID = "session of " + string(id)
	return s
}

// names is one look by a perch that remembers nothing but the state file.
func (s *stage) names(sightings ...harness.Sighting) map[agent.ID]string {
	s.Roster = Roster{}
	s.sight(sightings...)
	list, _ := s.List(s.now, &s.stored)
	changes := s.Name(list, &s.stored, func(id agent.ID, _ state.Naming) bool { return id == "slow" })
	maps.Copy(changes.Live, changes.Ended)
	for id, naming := range changes.Live {
		s.stored.SetNaming(id, naming)
	}
	names := map[agent.ID]string{}
	for _, a := range list {
		names[a.ID] = a.Name
	}
	return names
}

func (s *stage) wantNames(want string, sightings ...harness.Sighting) {
	s.Helper()
	if got := fmt.Sprint(s.names(sightings...)); got != "map["+want+"]" {
		s.Errorf("got %s, want %s", got, want)
	}
}

func TestNamesakesAreToldApartForLife(t *testing.T) {
	s := newStage(t)
	elder, younger := called("zzzz1111", "api-fe", time.Hour), called("bbbb2222", "API-fe", time.Minute)
	s.wantNames("bbbb2222:API-fe-bbbb zzzz1111:api-fe", younger, elder)
	s.wantNames("bbbb2222:API-fe-bbbb", younger)
	younger.Name = "a-label-by-the-model"
	s.wantNames("bbbb2222:API-fe-bbbb cccc3333:api-fe", younger, called("cccc3333", "api-fe", 0))

	s.wantNames("slow:web", called("slow", "web", 0))
	s.wantNames("dddd4444:web-dddd", called("dddd4444", "web", time.Hour))
}

func TestOnlyASettledPlainNameIsStored(t *testing.T) {
	s := newStage(t)
	starting := called("a", "api-4242", 0)
	starting.State = agent.Unknown
	s.wantNames("a:api-4242 b:deploy with hunter2", starting, called("b", "deploy with hunter2", 0))
	if kept := fmt.Sprint(s.stored.Names); strings.Contains(kept, "hunter2") {
		t.Errorf("a prompt is stored: %s", kept)
	}
	launched := called("cccc3333", "api", 0)
	launched.Owned = true
	launched.Cwd = "/src/api"
	s.wantNames("a:api-5b cccc3333:api-cccc", called("a", "api-5b", 0), launched)
}

func TestARenameFollowsItsConversationUntilTheProgramIsGivenAnotherName(t *testing.T) {
	s := newStage(t)
	first, twin := called("a", "api-5b", time.Hour), called("t", "api-77", time.Hour)
	twin.SessionID = first.SessionID
	s.names(first, twin)
	naming := s.stored.Names["a"]
	naming.Name = "login"
	naming.Renamed = noon
	s.stored.SetNaming("a", naming)
	s.wantNames("a:login t:api-77", first, twin)
	s.wantNames("t:api-77", twin)
	s.wantNames("")

	resumed := called("b", "api-c4", 0)
	resumed.SessionID = first.SessionID
	s.wantNames("b:login", resumed)
	resumed.Name = "billing"
	resumed.Named = true
	s.wantNames("b:billing", resumed)
	s.wantNames("")
	if len(s.stored.Names) > 0 {
		t.Errorf("left behind: %v", s.stored.Names)
	}
}

func TestNoNamePassesBetweenLiveAgents(t *testing.T) {
	for seed := range uint64(50) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newStage(t)
		someName := func() string { return []string{"api", "Api", "web", "two words"}[random.IntN(4)] }
		var live []harness.Sighting
		had := map[string]agent.ID{}
		for step := range 60 {
			switch i := random.IntN(len(live) + 1); {
			case i == len(live):
				live = append(live, called(agent.NewID(fmt.Sprint(step)), someName(), time.Duration(random.IntN(99))*time.Minute))
			case random.IntN(3) == 0:
				maps.DeleteFunc(had, func(_ string, id agent.ID) bool { return id == live[i].ID })
				live = slices.Delete(live, i, i+1)
			default:
				live[i].Name = someName()
				live[i].Named = random.IntN(2) == 0
			}
			names := s.names(live...)
			for id, name := range names {
				name = strings.ToLower(name)
				if had[name] != "" && had[name] != id {
					t.Fatalf("seed %d: %s went from %s to %s", seed, name, had[name], id)
				}
				had[name] = id
			}
			if again := s.names(live...); !maps.Equal(again, names) {
				t.Fatalf("seed %d: %v, and then %v", seed, names, again)
			}
		}
	}
}
