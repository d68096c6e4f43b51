package copilot

import (
	"testing"

	"perch/core/harness"
)

func TestARuleHasOnlyTheWordsThatCopilotMatches(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./...": "go test", "./check": "./check",
		"./deploy staging": "", "cp a b": "", "git push": "", "npm tests": "", "rm": "",
	} {
		if rule, has := allowRule(harness.Approval{Command: command, Dir: "/api", Home: "/copilot"}); rule.Start != want || has != (want != "") {
			t.Errorf("%q has the rule %+v", command, rule)
		}
	}
}
