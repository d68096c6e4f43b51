package opencode

import (
	"fmt"
	"path/filepath"

	"perch/core/agent"
	"perch/core/harness"
)

// allowRule matches the exact command, in this project. The table replaces a plain "ask" in the person's
// own settings, after which OpenCode 1.19 would run every other command unasked; so it says "ask" again.
func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	return agent.AllowRule{
		Text: fmt.Sprintf(`{"permission": {"bash": {"*": "ask", %q: "allow"}}}`, a.Command),
		File: filepath.Join(a.Dir, "opencode.json"),
		Note: `Leave out "*" if your settings have a table for bash already.`,
	}, true
}
