package claude

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

var usedAt = time.Date(2026, 12, 30, 7, 0, 0, 0, time.UTC)

func TestUsageFollowsTheCacheTheModelAndACompaction(t *testing.T) {
	reply := func(tokens string) string {
		return `{"type":"assistant","timestamp":"2026-12-30T07:00:00Z","message":{"model":"sonnet","usage":{` + tokens + `}}}`
	}
	var c conversation
	for _, step := range []struct {
		line string
		want agent.Usage
	}{
		{`{"type":"cost-state","totalCostUSD":0.5}`, agent.Usage{CostUSD: 0.5}},
		{reply(`"cache_creation_input_tokens":900,"cache_creation":{"ephemeral_1h_input_tokens":900}`), agent.Usage{Model: "sonnet", ContextTokens: 900}},
		{reply(`"cache_read_input_tokens":60000`), agent.Usage{Model: "sonnet", ContextTokens: 60000, CacheExpires: usedAt.Add(time.Hour)}},
		{`{"type":"user","message":{"content":"<local-command-stdout>Set model to Haiku 5.5</local-command-stdout>"}}`, agent.Usage{ContextTokens: 60000}},
		{`{"type":"system","subtype":"compact_boundary","compactMetadata":{"postTokens":3048}}`, agent.Usage{}},
	} {
		if c.Take([]byte(step.line)); c.Usage != step.want {
			t.Errorf("%s gave %+v", step.line, c.Usage)
		}
	}
	c.Take([]byte(`{"type":"assistant","isApiErrorMessage":true,"quotaLimits":{"resetsAt":1798614000}}`))
	if !c.Outcome.LimitResets.Equal(usedAt) {
		t.Errorf("the limit resets at %v", c.Outcome.LimitResets)
	}
}

func statusOf(session, model string, apiMillis, percent int) []byte {
	return fmt.Appendf(nil, `{"session_id":%q,"transcript_path":%q,"model":{"id":%q},"cost":{"total_cost_usd":0.5,"total_api_duration_ms":%d},
		"context_window":{"total_input_tokens":60000,"context_window_size":1000000},"prompt_cache":{"expires_at":1798617600,"recache_tokens_if_cold":60000},
		"rate_limits":{"five_hour":{"used_percentage":%d,"resets_at":4000000000}}}`, session, os.TempDir()+"/no/projects/p/s.jsonl", model, apiMillis, percent)
}

func TestALineAtRestIsNoNewReading(t *testing.T) {
	var n notes
	for i, step := range []struct {
		input   []byte
		percent float64
		cached  bool
	}{
		{statusOf("a", "sonnet", 10, 20), 20, true},
		{statusOf("b", "sonnet", 10, 41), 41, true},
		{statusOf("a", "sonnet", 10, 20), 41, true},
		{statusOf("a", "haiku", 10, 20), 41, false},
		{statusOf("a", "haiku", 10, 20), 41, false},
		{statusOf("cleared", "haiku", 0, 20), 41, false},
		{statusOf("a", "haiku", 11, 42), 42, true},
	} {
		in, _ := parseStatus(step.input)
		n.take(in, usedAt.Add(time.Duration(i)*time.Minute))
		cached := !n.of("a").Usage.CacheExpires.IsZero()
		if len(n.Quotas) != 1 || n.Quotas[0].UsedPercent != step.percent || cached != step.cached {
			t.Errorf("step %d gave %+v", i, n)
		}
	}
}

func TestNotesCompleteARowWhileTheyKeepUp(t *testing.T) {
	line := StatusLine{StateDir: t.TempDir()}
	var noting sync.WaitGroup
	for _, session := range []string{"a", "b", "c"} {
		noting.Go(func() {
			if err := line.Note(t.Context(), statusOf(session, "sonnet", 10, 41)); err != nil {
				t.Error(err)
			}
		})
	}
	noting.Wait()
	recorded := agent.Usage{Model: "sonnet", ContextTokens: 70000}
	p := &harness.Pass{}
	for _, session := range []string{"a", "b", "c", "d"} {
		p.Sightings = append(p.Sightings, harness.Sighting{Agent: agent.Agent{SessionID: session, Usage: recorded}})
	}
	p.Sightings[2].UsedAt = time.Now().Add(time.Hour)
	line.follow()(p)
	completed := agent.Usage{Model: "sonnet", ContextTokens: 70000, ContextWindow: 1e6, CostUSD: 0.5}
	for i, want := range []agent.Usage{completed, completed, recorded, recorded} {
		if got := p.Sightings[i].Usage; got != want {
			t.Errorf("row %d has %+v", i, got)
		}
	}
}
