package gemini

import (
	"fmt"
	"path/filepath"
	"regexp"

	"perch/core/agent"
	"perch/core/harness"
)

// allowRule matches the exact command. Gemini CLI 0.72 matches against the call's JSON, where a quotation mark ends the command,
// and it ignores a project's own policies.
func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	if a.Home == "" || a.RelativeProgram() {
		return agent.AllowRule{}, false
	}
	const rule = "[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = '%s\"'\ndecision = \"allow\"\npriority = 100"
	return agent.AllowRule{
		Text: fmt.Sprintf(rule, regexp.QuoteMeta(a.Command)),
		File: filepath.Join(a.Home, "policies", "allowed.toml"),
		Note: "It holds in every folder.",
	}, true
}
