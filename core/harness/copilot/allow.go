package copilot

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"

	"perch/core/agent"
	"perch/core/harness"
)

// narrowStart finds the starts that say what a command does, whatever follows. Copilot CLI 1.0.102 allows a program
// with any arguments, or for a few a subcommand; a rule with more words never matches (github/copilot-cli#4150).
var narrowStart = regexp.MustCompile(`^(go (?:test|build|vet)|npm test|git (?:add|commit|fetch))(?: |$)|^(\./\S+)$`)

func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	found := narrowStart.FindStringSubmatch(a.Command)
	dir, err := json.Marshal(a.Dir)
	if found == nil || a.Home == "" || err != nil {
		return agent.AllowRule{}, false
	}
	start := found[1] + found[2]
	return agent.AllowRule{
		Text:  fmt.Sprintf(`{"locations": {%s: {"tool_approvals": [{"kind": "commands", "commandIdentifiers": [%q]}]}}}`, dir, start),
		File:  filepath.Join(a.Home, "permissions-config.json"),
		Note:  "It holds with any arguments. In a repository, the location must be its root.",
		Start: start,
	}, true
}
