package codex

import (
	"fmt"
	"testing"

	"perch/core/agent"
)

func TestQuotasAreThoseOfTheLastReplyAndSayWhenALimitResets(t *testing.T) {
	var r rollout
	event := func(minute int, payload string) {
		r.Take(fmt.Appendf(nil, `{"timestamp":"2026-12-29T03:%02d:00Z","type":"event_msg","payload":{%s}}`, minute, payload))
	}
	count := func(minute, total int, id string, percent int) {
		event(minute, fmt.Sprintf(`"type":"token_count","info":{"total_token_usage":{"total_tokens":%d},"last_token_usage":{"total_tokens":900},"model_context_window":4000},
			"rate_limits":{"limit_id":%q,"primary":{"used_percent":%d,"window_minutes":300,"resets_at":1798524000},
			"secondary":{"used_percent":62.5,"window_minutes":10080,"resets_at":1798848000}}`, total, id, percent))
	}
	event(0, `"type":"thread_settings_applied","thread_settings":{"model":"first"}`)
	count(1, 900, "codex", 41)
	count(2, 900, "codex", 41)
	count(3, 1800, "codex_other", 7)
	event(4, `"type":"token_count","info":null,"rate_limits":null`)
	if len(r.Quotas) != 2 || r.Quotas[0].UsedPercent != 41 || r.Quotas[0].AsOf.Minute() != 1 {
		t.Errorf("the quotas are %+v", r.Quotas)
	}
	count(5, 1800, "codex", 100)
	event(5, `"type":"task_complete","error":{"message":"You’ve hit your usage limit.","codex_error_info":"usage_limit_exceeded"}`)
	if r.Outcome.LimitResets.Unix() != 1798524000 {
		t.Errorf("the outcome is %+v", r.Outcome)
	}
	event(6, `"type":"thread_settings_applied","thread_settings":{"model":"second"}`)
	if r.Usage != (agent.Usage{Model: "second", ContextTokens: 900}) {
		t.Errorf("the usage is %+v", r.Usage)
	}
}
