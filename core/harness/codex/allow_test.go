package codex

import (
	"testing"

	"perch/core/harness"
)

func TestAStartThatSaysTooLittleGetsNoRule(t *testing.T) {
	for command, wanted := range map[string]bool{
		"go test ./...": true, "git push origin main": false, "git rm a": false, "npm install x": false, "./check": false, "./check all": false,
		"make": false, "python3 -u": false, "/bin/rm -r build": false, "sudo make all": false,
	} {
		if _, has := allowRule(harness.Approval{Command: command, Home: "/codex"}); has != wanted {
			t.Errorf("%q has a rule: %v", command, has)
		}
	}
}
