package claude

import (
	"fmt"
	"path/filepath"

	"perch/core/agent"
	"perch/core/harness"
)

// allowRule matches the exact command, in this project and for this person only.
func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	return agent.AllowRule{
		Text: fmt.Sprintf(`{"permissions": {"allow": ["Bash(%s)"]}}`, a.Command),
		File: filepath.Join(a.Dir, ".claude", "settings.local.json"),
	}, true
}
