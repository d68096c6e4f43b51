package act

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/store/state"
)

func namedAgents() agent.Snapshot {
	return agent.Snapshot{Agents: []agent.Agent{
		{ID: "x1", Name: "api-5b", Repo: "api", Cwd: "/src/api/cmd", Title: "Fix the flaky login test"},
		{ID: "x2", Name: "api-docs-3c", Cwd: "/src/api-docs", Title: "Hello", Request: "Write the migration guide"},
		{ID: "x3", Name: "cart", Cwd: "/src/shop", Title: "Test the checkout", Local: agent.Local{HeldNames: []agent.NameKey{agent.KeyOf("mall")}}},
		{ID: "x4", Name: "till", Cwd: "/src/shop"},
		{ID: "x5", Name: "infra", State: agent.Stopped, Group: agent.GroupEarlier, Cwd: "/src/api"},
		{ID: "x6", Name: "modules", Cwd: "/src/infra"},
		{ID: "x7", Name: "blog-fix", Cwd: "/src/mall"},
		{ID: "x8", Name: "posts", Cwd: "/src/blog"},
		{ID: "x9@box", Name: "far", Cwd: "/src/site", Machine: "box"},
	}}
}

func TestWhatLooksAndWhatTypes(t *testing.T) {
	for query, want := range map[string][2]string{
		"api":          {"x1", "x1"},
		"CMD":          {"x1", "x1"},
		"site@box":     {"x9@box", "x9@box"},
		"infra":        {"x5", "x5"},
		"mall":         {"x3", "x3"},
		"shop":         {"matches 2 agents", "matches 2 agents"},
		"blog":         {"x7", "matches 2 agents"},
		"car":          {"x3", "only the start"},
		"sho":          {"no agent", "no agent"},
		"Login, flaky": {"x1", "only words"},
		"migrat":       {"x2", "only words"},
		"test":         {"matches 2 agents", "matches 2 agents"},
		"ogin":         {"no agent", "no agent"},
		".":            {"no agent", "no agent"},
	} {
		for i, resolve := range []Resolver{Resolve, ResolveWhole} {
			a, err := resolve(namedAgents(), query)
			if string(a.ID) != want[i] && (strings.HasPrefix(want[i], "x") || !strings.Contains(fmt.Sprint(err), want[i])) {
				t.Errorf("%q, resolver %d: got %q, %v; want %s", query, i, a.ID, err, want[i])
			}
		}
	}
}

func TestARenameTakesNoWordThatMeansAnotherAgent(t *testing.T) {
	list := namedAgents().Here()
	l := Local{State: state.Store{Dir: t.TempDir()}, Feed: func(context.Context) <-chan agent.Snapshot {
		latest := make(chan agent.Snapshot, 1)
		latest <- list
		return latest
	}}
	for _, c := range []struct {
		row        int
		name, want string
	}{
		{3, "CART", "is taken by the agent x3"},
		{3, "mall", "x3 had it"},
		{3, "api", "the one agent in that folder"},
		{3, "x1", "the id of another"},
		{3, "two words", "not a name"},
		{3, "", "not a name"},
		{3, "shop", "<nil>"},
		{2, "shop", "x4 had it"},
		{2, "mall", "<nil>"},
		{5, "infra", "<nil>"},
	} {
		if err := l.rename(t.Context(), list.Agents[c.row], c.name); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q: got %v, want %s", c.name, err, c.want)
		}
	}
}

func TestAFolderResumesTheOneAgentThatCrashedThere(t *testing.T) {
	crashed := func(name, cwd string) agent.Agent {
		a := agent.Agent{ID: agent.ID("id-" + name), Name: name, Cwd: cwd, State: agent.Lost, Group: agent.GroupNeedsYou}
		a.Local.Crashed = true
		return a
	}
	list := agent.Snapshot{Agents: []agent.Agent{
		crashed("heron", "/p/api"), crashed("wren", "/p/web"), crashed("kite", "/p/web"), crashed("owl", "/p/docs"),
		{ID: "id-tern", Name: "tern", Cwd: "/p/api", State: agent.Working},
		{ID: "id-rook", Name: "rook", Cwd: "/p/api", State: agent.Lost, Group: agent.GroupEarlier},
		{ID: "id-docs", Name: "docs", Cwd: "/p/other", State: agent.Stopped, Group: agent.GroupEarlier},
	}}
	for query, want := range map[string]string{"api": "heron", "web": "", "docs": "docs"} {
		if got, err := ResolveToResume(list, query); got.Name != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q and %v, want %q", query, got.Name, err, want)
		}
	}
}
