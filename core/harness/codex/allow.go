package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
)

// takesTargets are programs for which a further argument is one more thing to destroy, to send or to run.
var takesTargets = strings.Fields(`rm rmdir mv cp ln dd tee chmod chown kill pkill killall truncate shred find sed awk tar rsync scp ssh curl wget
	sudo doas env xargs nice nohup time timeout sh bash zsh fish eval exec`)

// allowRule has every word of the command. Codex 0.177 has only rules for a command's start, so there is none where the start says too little.
func allowRule(a harness.Approval) (agent.AllowRule, bool) {
	words := strings.Fields(a.Command)
	namesNothing := !slices.ContainsFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	if a.Home == "" || namesNothing || slices.Contains(takesTargets, filepath.Base(words[0])) {
		return agent.AllowRule{}, false
	}
	return agent.AllowRule{
		Text: fmt.Sprintf(`prefix_rule(pattern=["%s"], decision="allow")`, strings.Join(words, `", "`)),
		File: filepath.Join(a.Home, "rules", "default.rules"),
		Note: "It holds in every folder, also with further arguments, and runs outside the sandbox.",
	}, true
}
