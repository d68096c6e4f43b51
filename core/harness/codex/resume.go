package codex

import "perch/core/harness"

// Resume implements harness.Resumer.
func (starter) Resume(c harness.Conversation) harness.Resumption {
	return harness.Resumption{
		Args: []string{"resume", "--", c.ID}, Variable: folder().Variable, Value: c.Home,
		Replaces: []string{"--last"}, Access: []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "CODEX_API_KEY"},
	}
}
