package opencode

import (
	"path/filepath"

	"perch/core/harness"
)

// Resume implements harness.Resumer.
func (starter) Resume(c harness.Conversation) harness.Resumption {
	return harness.Resumption{
		Args: []string{"--session=" + c.ID}, Variable: dataFolder().Variable, Value: filepath.Dir(c.Home),
		Replaces: []string{"--session", "-s", "--continue", "-c", "--prompt"},
		Access:   []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENCODE_CONFIG"},
	}
}
