package notify

import (
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
)

// noticed wants one silent notice that has all the words, or with no words, none.
func (s *screen) noticed(posts []post, words ...string) {
	s.t.Helper()
	var got []string
	for _, p := range posts {
		if p.kind == kindNote && p.sound == "" {
			got = append(got, p.title+": "+p.body)
		}
	}
	if len(got) != min(len(words), 1) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(got[0], w) }) {
		s.t.Fatalf("notices %q, want one with %q", got, words)
	}
}

func TestAFinishShowsItsReceiptOrItsQuestionMasked(t *testing.T) {
	s, _ := startWith(t)
	api, web := done("api", time.Hour), questioning("web")
	api.Receipt = agent.Receipt{Files: 4, Added: 120, Removed: 30, PullRequest: "https://example.com/pull/42"}
	web.Asks = "Shall I set TOKEN=hunter2 there?"
	s.see(api, web)
	s.shows("api · shop: Finished · 4 files +120 −30 · PR 42:\nAll green.", "web · shop: Finished, and asks:\nShall I set TOKEN=•••• there?")
}

func TestAnOverlapIsToldOnce(t *testing.T) {
	s, _ := startWith(t)
	api, web := working("api"), working("web")
	api.Overlaps = []agent.Overlap{{Agent: web.ID, Files: []string{"/src/shop/cart.go"}}}
	web.Overlaps = []agent.Overlap{{Agent: api.ID, Files: []string{"/src/shop/cart.go"}}}
	s.noticed(s.see(snoozed(api), snoozed(web)))
	s.noticed(s.see(api, web), "web and api · shop — cart.go")
	api.Overlaps[0].Files = append(api.Overlaps[0].Files, "/src/shop/tax.go")
	s.noticed(s.see(web, api))
	s.noticed(s.restart())
	s.noticed(s.see(api, web))
}

func TestALowQuotaIsToldOnceForEachAccountAndWindow(t *testing.T) {
	s, _ := startWith(t)
	s.quotas = []agent.Quota{{Harness: "codex", WindowMinutes: 300, UsedPercent: 89, ResetsAt: morning.Add(time.Hour), AsOf: morning}}
	s.noticed(s.see())
	s.quotas[0].UsedPercent = 90
	s.paused = true
	s.noticed(s.see())
	s.paused = false
	s.noticed(s.see(), "90%")

	s.quotas[0].Account = "default"
	s.quotas[0].ResetsAt = s.quotas[0].ResetsAt.Add(3 * time.Second)
	s.noticed(s.see())
	s.noticed(s.restart())
	other := s.quotas[0]
	other.Account, other.UsedPercent = "work", 95
	s.quotas = append(s.quotas, other)
	s.noticed(s.see(), "95%")

	s.noticed(s.after(time.Hour))
	s.quotas[0].ResetsAt = s.now.Add(5 * time.Hour)
	s.noticed(s.see(), "90%")
}

func TestALimitThatStoppedAgentsIsToldOfOnceWhenItResets(t *testing.T) {
	s, _ := startWith(t)
	api, web := looked(failed("api", "Limit reached")), looked(failed("web", "Limit reached"))
	api.LimitResets = morning.Add(time.Hour)
	web.LimitResets = api.LimitResets.Add(2 * time.Second)
	s.noticed(s.see(api, web))
	s.newsAt(s.idle(58*time.Minute, api, web))
	s.noticed(s.after(time.Minute, api, web))
	s.noticed(s.after(s.rules.due.Sub(s.now), api, web), "has reset", "api · shop", "web · shop")
	s.noticed(s.restart(api, web))
}
