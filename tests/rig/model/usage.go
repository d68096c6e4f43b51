package model

import (
	"fmt"
	"net/http"
	"time"
)

// Large is a reply that takes LargeTokens of context, and says that QuotaPercent of a limit is used.
const (
	Large        = "That was large."
	LargeTokens  = 60000
	QuotaPercent = 41
)

// inputTokens is the size of the request that the reply is to.
func (r reply) inputTokens() int {
	if r.text == Large {
		return LargeTokens
	}
	return 1
}

// setQuota words the quota as each program's service does. It resets in two hours.
func setQuota(h http.Header) {
	reset := time.Now().Add(2 * time.Hour).UTC()
	for name, value := range map[string]any{
		"anthropic-ratelimit-unified-status":         "allowed",
		"anthropic-ratelimit-unified-5h-utilization": QuotaPercent / 100.0,
		"anthropic-ratelimit-unified-5h-reset":       reset.Unix(),
		"x-codex-primary-used-percent":               QuotaPercent,
		"x-codex-primary-window-minutes":             300,
		"x-codex-primary-reset-at":                   reset.Unix(),
	} {
		h.Set(name, fmt.Sprint(value))
	}
}
