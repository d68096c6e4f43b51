package gemini

import (
	"path/filepath"

	"perch/core/harness"
)

// Resume implements harness.Resumer.
func (starter) Resume(c harness.Conversation) harness.Resumption {
	return harness.Resumption{
		Args: []string{"--resume=" + c.ID}, Variable: homeVariable, Value: filepath.Dir(c.Home),
		Replaces: []string{"--resume", "-r", "--session-id", "--prompt-interactive", "-i"},
		Access:   []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_USE_VERTEXAI"},
	}
}
