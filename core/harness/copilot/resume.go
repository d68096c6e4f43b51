package copilot

import "perch/core/harness"

// Resume implements harness.Resumer.
func (starter) Resume(c harness.Conversation) harness.Resumption {
	return harness.Resumption{
		Args: []string{"--resume=" + c.ID}, Variable: folder().Variable, Value: c.Home,
		Replaces: []string{"--resume", "--continue", "--session-id", "--name", "--interactive", "-i"},
		Access:   []string{"COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"},
	}
}
