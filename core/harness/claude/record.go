package claude

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"perch/core/harness"
)

// record is one line of a transcript.
type record struct {
	Type      string    `json:"type"`
	Subtype   string    `json:"subtype"`
	Operation string    `json:"operation"`
	Timestamp timestamp `json:"timestamp"`
	GitBranch string    `json:"gitBranch"`
	Message   struct {
		ID         string `json:"id"`
		Model      string `json:"model"`
		StopReason string `json:"stop_reason"`
		Content    blocks `json:"content"`
	} `json:"message"`
	Origin struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	IsMeta           bool   `json:"isMeta"`
	IsSidechain      bool   `json:"isSidechain"`
	IsCompactSummary bool   `json:"isCompactSummary"`
	IsAPIError       bool   `json:"isApiErrorMessage"`
	DurationMS       int64  `json:"durationMs"`
	CustomTitle      string `json:"customTitle"`
	AITitle          string `json:"aiTitle"`
}

// block is one part of a message.
type block struct {
	Type      string    `json:"type"`
	Text      string    `json:"text"`
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Input     toolInput `json:"input"`
	ToolUseID string    `json:"tool_use_id"`
}

// blocks is a message's content, which is written as a list or as plain text.
type blocks []block

func (b *blocks) UnmarshalJSON(raw []byte) error {
	var plain string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &plain) == nil {
		*b = blocks{{Type: "text", Text: plain}}
		return nil
	}
	return harness.Decode(raw, (*[]block)(b))
}

// timestamp is an ISO 8601 time, or zero for anything else.
type timestamp struct{ time.Time }

func (t *timestamp) UnmarshalJSON(raw []byte) error {
	_ = t.Time.UnmarshalJSON(raw)
	return nil
}

// Most of a transcript's bytes are copies of requests, which need no parsing to be passed over.
var bulkPrefixes = [][]byte{[]byte(`{"type":"api-request`), []byte(`{"type":"file-history`)}

func parseRecord(line []byte) (r record, ok bool) {
	if slices.ContainsFunc(bulkPrefixes, func(prefix []byte) bool { return bytes.HasPrefix(line, prefix) }) {
		return r, false
	}
	// An attachment names its type late, but its own field comes early.
	if bytes.Contains(line[:min(len(line), 160)], []byte(`,"attachment":{`)) {
		return r, false
	}
	return r, harness.Decode(bytes.TrimPrefix(line, byteOrderMark), &r) == nil
}
