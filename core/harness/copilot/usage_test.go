package copilot

import (
	"testing"

	"perch/core/agent"
)

func TestUsageIsThatOfTheConversationItself(t *testing.T) {
	h := newHistory("")
	for _, event := range []string{
		`"type":"session.usage_record","data":{"usage":{"model":"gpt","interactionType":"conversation-agent","inputTokens":60000,"maxPromptTokens":128000}}`,
		`"type":"session.compaction_complete","data":{"success":true,"postCompactionTokens":12356}`,
		`"type":"session.compaction_complete","data":{"success":false}`,
		`"type":"session.usage_record","agentId":"helper","data":{"usage":{"model":"mini","interactionType":"conversation-agent","inputTokens":7}}`,
		`"type":"model.model_call_success","data":{"quotaSnapshots":{"chat":{"isUnlimitedEntitlement":true,"remainingPercentage":100},
			"premium_interactions":{"entitlementRequests":300,"remainingPercentage":59,"resetDate":"2027-01-01T00:00:00Z"}}}`,
	} {
		h.Take([]byte(`{"timestamp":"2026-12-30T07:00:00Z",` + event + `}`))
	}
	if h.Usage != (agent.Usage{Model: "gpt", ContextTokens: 12356, ContextWindow: 128000}) {
		t.Errorf("the usage is %+v", h.Usage)
	}
	if len(h.Quotas) != 1 || h.Quotas[0].UsedPercent != 41 || h.Quotas[0].ResetsAt.Year() != 2027 {
		t.Errorf("the quotas are %+v", h.Quotas)
	}
}
