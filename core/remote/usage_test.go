package remote

import (
	"errors"
	"testing"
	"time"

	"perch/core/agent"
)

func TestAMachinesOwnQuotasComeCleanAndOutlastItsLink(t *testing.T) {
	v, err := box.parse([]byte(`{"version":1,"agents":[{"id":"a","state":"failed","limit_resets":"2026-03-02T17:00:00Z","usage":{"model":"gpt\n5","context_tokens":-1}}],
		"quotas":[{"harness":"codex\u001b","used_percent":140,"resets_at":"2026-03-02T17:00:00Z"},{"harness":"codex","machine":"third"},7]}`))
	resets := time.Date(2026, 3, 2, 17, 0, 0, 0, time.UTC)
	if err != nil || v.rows[0].Usage != (agent.Usage{Model: "gpt 5"}) || !v.rows[0].LimitResets.Equal(resets) {
		t.Fatalf("got %+v, %v", v.rows, err)
	}
	links := Links{links: []*link{{view: v.cutOff("box", errors.New("gone"), resets)}}}
	want := agent.Quota{Harness: "codex", Machine: "box", UsedPercent: 100, ResetsAt: resets}
	if got := links.Quotas(resets.Add(-time.Second)); len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
	if got := links.Quotas(resets); len(got) > 0 {
		t.Errorf("after the reset, got %+v", got)
	}
}
