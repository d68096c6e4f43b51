package harness

import (
	"testing"

	"perch/core/agent"
)

func TestOnlyAPlainCommandGetsARule(t *testing.T) {
	rules := AllowRules{word: func(Approval) (agent.AllowRule, bool) { return agent.AllowRule{}, true }}
	for command, wanted := range map[string]bool{
		"go test ./...": true, "./run --name=a,b": true,
		"rm *.o": false, "ls ?": false, "make && make install": false, "make >out": false, "echo $HOME": false, "CI=1 make": false,
		`echo "a"`: false, "echo (a)": false, "ls ~": false, `a\b`: false, "make\nmake": false, "": false,
	} {
		if _, has := rules.For(Approval{Command: command, Dir: "/api"}); has != wanted {
			t.Errorf("%q has a rule: %v", command, has)
		}
	}
}
