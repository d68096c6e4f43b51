package gemini

import (
	"testing"

	"perch/core/harness"
)

func TestARelativeProgramGetsNoRuleForEveryFolder(t *testing.T) {
	for command, wanted := range map[string]bool{"go test ./...": true, "/bin/ls a": true, "./check all": false, "bin/check": false} {
		if _, has := allowRule(harness.Approval{Command: command, Home: "/gemini"}); has != wanted {
			t.Errorf("%q has a rule: %v", command, has)
		}
	}
}
