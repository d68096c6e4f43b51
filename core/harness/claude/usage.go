package claude

import (
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// tokens are those of one request.
type tokens struct {
	Input        int `json:"input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	WrittenFor   struct {
		Hour        int `json:"ephemeral_1h_input_tokens"`
		FiveMinutes int `json:"ephemeral_5m_input_tokens"`
	} `json:"cache_creation"`
}

func (c *conversation) takeUsage(r record) {
	switch {
	// The cost is recorded only as a session ends, so it is out of date with the first reply after a resume.
	case r.Type == "cost-state":
		c.Usage.CostUSD = r.CostUSD
	case r.Type == "assistant" && r.Message.Model != "<synthetic>" && !r.IsAPIError:
		c.Usage.CostUSD = 0
		c.takeTokens(r.Timestamp.Time, r.Message.Model, r.Message.Usage)
	// The count in this record is not that of the whole context: the status line calls that unknown too (2.1.358).
	case r.Subtype == "compact_boundary":
		c.Compacted(0)
	// It names the model only as the screen does.
	case r.Type == "user" && len(r.Message.Content) > 0 && strings.HasPrefix(r.Message.Content[0].Text, modelSet), strings.HasPrefix(r.Content, modelSet):
		c.ModelChanged("")
	}
}

const modelSet = "<local-command-stdout>Set model to "

func (c *conversation) takeTokens(at time.Time, model string, t tokens) {
	// A request that only reads the cache renews it, and does not say for how long.
	if t.WrittenFor.Hour > 0 {
		c.cacheLasts = time.Hour
	} else if t.WrittenFor.FiveMinutes > 0 {
		c.cacheLasts = 5 * time.Minute
	}
	u := agent.Usage{Model: model, ContextTokens: t.Input + t.CacheWritten + t.CacheRead}
	if c.cacheLasts > 0 && t.CacheWritten+t.CacheRead >= harness.LargeCache {
		u.CacheExpires = at.Add(c.cacheLasts)
	}
	c.Used(at, u)
}
