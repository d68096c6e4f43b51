package opencode

import (
	"path/filepath"
	"testing"

	"perch/core/agent"
)

func TestUsageIsThatOfTheLastStepToEnd(t *testing.T) {
	s := newScene(t)
	s.exec(`UPDATE session SET cost = 0.25`)
	for i, step := range []struct {
		data   string
		tokens int
	}{
		{`"tokens":{"input":6912,"output":321,"reasoning":0,"cache":{"write":0,"read":41000}}`, 48233},
		{`"tokens":{"input":0,"output":0}`, 48233},
		{`"summary":true,"tokens":{"input":48000}`, 0},
	} {
		s.exec(`INSERT INTO message VALUES (?, ?, ?, 0, ?)`, i, capturedSession, i, `{"role":"assistant","modelID":"gpt",`+step.data+`}`)
		s.check(read(t.Context(), filepath.Join(s.dir, "opencode.db"), func(db store) error {
			if got := db.usage(capturedSession, header{}); got != (agent.Usage{Model: "gpt", ContextTokens: step.tokens, CostUSD: 0.25}) {
				t.Errorf("after step %d the usage is %+v", i, got)
			}
			return nil
		}))
	}
}
