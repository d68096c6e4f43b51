package codex

import (
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// tokenCount is the event that follows each reply.
type tokenCount struct {
	Info struct {
		Window int    `json:"model_context_window"`
		Last   tokens `json:"last_token_usage"`
		Total  tokens `json:"total_token_usage"`
	} `json:"info"`
	Limits struct {
		ID        string `json:"limit_id"`
		Primary   *limit `json:"primary"`
		Secondary *limit `json:"secondary"`
	} `json:"rate_limits"`
}

type tokens struct {
	Count int `json:"total_tokens"`
}

type limit struct {
	UsedPercent   float64 `json:"used_percent"`
	WindowMinutes int     `json:"window_minutes"`
	ResetsAt      int64   `json:"resets_at"`
}

func (r *rollout) takeTokenCount(at time.Time, count tokenCount) {
	r.Used(at, agent.Usage{ContextTokens: count.Info.Last.Count, ContextWindow: count.Info.Window})
	replied := count.Info.Total.Count != r.totalTokens
	r.totalTokens = count.Info.Total.Count
	// Some models have limits of their own, which are not the account's.
	if id := count.Limits.ID; id != "" && id != "codex" {
		return
	}
	var quotas []agent.Quota
	for _, l := range []*limit{count.Limits.Primary, count.Limits.Secondary} {
		if l != nil {
			quotas = append(quotas, agent.Quota{
				WindowMinutes: l.WindowMinutes, UsedPercent: l.UsedPercent, ResetsAt: harness.Millis(l.ResetsAt * 1000).Time(), AsOf: at,
			})
		}
	}
	// With no reply, the event may only repeat what Codex heard long ago.
	repeated := !replied && slices.EqualFunc(quotas, r.Quotas, func(a, b agent.Quota) bool { return a.UsedPercent == b.UsedPercent })
	if len(quotas) > 0 && !repeated {
		r.Quotas = quotas
	}
}

// limitResets is when the last of the limits that are used up resets.
func (r *rollout) limitResets(now time.Time) (last time.Time) {
	for _, q := range r.Quotas {
		if q.UsedPercent >= 100 && q.ResetsAt.After(now) && q.ResetsAt.After(last) {
			last = q.ResetsAt
		}
	}
	return last
}
