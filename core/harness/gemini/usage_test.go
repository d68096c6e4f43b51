package gemini

import (
	"testing"

	"perch/core/agent"
)

func TestACompressionLeavesTheContextUnknown(t *testing.T) {
	var c chat
	take := func(fields string) { c.Take([]byte(`{"timestamp":"2026-12-30T07:00:32Z",` + fields + `}`)) }
	take(`"id":"1","type":"gemini","content":"Hello","model":"flash","tokens":{"input":60000}`)
	if c.Usage != (agent.Usage{Model: "flash", ContextTokens: 60000}) {
		t.Errorf("the usage is %+v", c.Usage)
	}
	take(`"id":"2","type":"user","content":[{"text":"A summary"}]`)
	take(`"id":"3","type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]`)
	c.Take([]byte(`{"$patch":{"removeIds":["1"]}}`))
	if c.Usage != (agent.Usage{Model: "flash"}) {
		t.Errorf("the usage is then %+v", c.Usage)
	}
}
