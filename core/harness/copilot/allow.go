package copilot

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"perch/core/agent"
	"perch/core/harness"
)

// allowRule has only the command's start. Copilot CLI 1.0.102 allows a program with any arguments, or for a few
// a subcommand; a rule with more words never matches (github/copilot-cli#4150).
func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	start := a.NarrowStart()
	dir, err := json.Marshal(a.Dir)
	if start == "" || a.Home == "" || err != nil {
		return agent.AllowRule{}, false
	}
	return agent.AllowRule{
		Text:  fmt.Sprintf(`{"locations": {%s: {"tool_approvals": [{"kind": "commands", "commandIdentifiers": [%q]}]}}}`, dir, start),
		File:  filepath.Join(a.Home, "permissions-config.json"),
		Note:  "It holds with any arguments. In a repository, the location must be its root.",
		Start: start,
	}, true
}
