package codex

import (
	"fmt"
	"path/filepath"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// allowRule has every word of the command. Codex 0.177 has only rules for a command's start, so there is none where the start says too little.
func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	words := strings.Fields(a.Command)
	if a.Home == "" || a.NarrowStart() == "" || a.RelativeProgram() {
		return agent.AllowRule{}, false
	}
	return agent.AllowRule{
		Text:  fmt.Sprintf(`prefix_rule(pattern=["%s"], decision="allow")`, strings.Join(words, `", "`)),
		File:  filepath.Join(a.Home, "rules", "default.rules"),
		Note:  "It holds in every folder, also with further arguments, and runs outside the sandbox.",
		Start: a.Command,
	}, true
}
