package copilot

import (
	"time"

	"perch/core/agent"
)

// usageData holds the fields of the events that tell of usage.
type usageData struct {
	NewModel        string `json:"newModel"`
	CompactedTokens int    `json:"postCompactionTokens"`
	Usage           struct {
		Model       string     `json:"model"`
		Interaction string     `json:"interactionType"`
		InputTokens int        `json:"inputTokens"`
		Window      int        `json:"maxPromptTokens"`
		Quotas      allowances `json:"quotaSnapshots"`
	} `json:"usage"`
	Quotas allowances `json:"quotaSnapshots"`
}

// allowances holds an account's, by name. A session with a key of the person's own has none.
type allowances map[string]struct {
	Unlimited        bool     `json:"isUnlimitedEntitlement"`
	Entitlement      float64  `json:"entitlementRequests"`
	RemainingPercent *float64 `json:"remainingPercentage"`
	ResetDate        string   `json:"resetDate"`
}

func (h *history) takeUsage(e event) {
	usage := e.Data.Usage
	h.takeAllowances(e.At, e.Data.Quotas)
	h.takeAllowances(e.At, usage.Quotas)
	switch {
	case e.Subagent != "":
	// Other calls fetch such things as a title or a summary.
	case e.Type == "session.usage_record" && usage.Interaction == "conversation-agent":
		h.Used(e.At, agent.Usage{Model: usage.Model, ContextTokens: usage.InputTokens, ContextWindow: usage.Window})
	case e.Type == "session.model_change":
		h.ModelChanged(e.Data.NewModel)
	case e.Type == "session.compaction_complete" && (e.Data.Success == nil || *e.Data.Success):
		h.Compacted(e.Data.CompactedTokens)
	}
}

// takeAllowances takes the first that is counted: paid plans count premium requests, and the free one chats.
func (h *history) takeAllowances(at time.Time, all allowances) {
	for _, name := range []string{"premium_models", "premium_interactions", "chat"} {
		if a := all[name]; !a.Unlimited && a.Entitlement > 0 && a.RemainingPercent != nil {
			resets, _ := time.Parse(time.RFC3339, a.ResetDate) // it may be left out
			h.Quotas = []agent.Quota{{UsedPercent: 100 - *a.RemainingPercent, ResetsAt: resets, AsOf: at}}
			return
		}
	}
}
