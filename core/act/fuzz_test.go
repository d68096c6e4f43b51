package act

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/sys/fuzztest"
)

// What types or stops reaches an agent by its whole name or id only.
func FuzzResolve(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "API", "ap", "k3f9x2md", "web@box", "k3")
	list := agent.Snapshot{Agents: []agent.Agent{{ID: "k3f9x2md", Name: "api"}, {ID: "k3aaaaaa", Name: "api-2"}, {ID: "b2@box", Name: "web", Machine: "box"}}}
	f.Fuzz(func(t *testing.T, query string) {
		a, err := ResolveWhole(list, query)
		if err != nil {
			fuzztest.Plain(t, strings.Split(err.Error(), "\n")...)
		} else if query != string(a.ID) && !strings.EqualFold(query, a.Name) && !strings.EqualFold(query, a.Name+"@"+a.Machine) {
			t.Errorf("%q reaches %s", query, a.Name)
		}
	})
}
