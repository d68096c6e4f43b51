package steer

import (
	"testing"

	"perch/core/harness"
)

func TestAFirstPromptIsChangedJustEnoughToStayText(t *testing.T) {
	keys := harness.Keys{Rules: []harness.TextRule{
		{Command: true, Matches: harness.IsSlashCommand, Refusal: "a command"},
		{Command: true, Matches: harness.IsExitWord, Refusal: "an exit"},
		{Command: true, Matches: harness.BeginsWith("!"), Before: " "},
	}}
	for prompt, want := range map[string]string{"/init": `\/init`, "exit": "exit.", "!ls": " !ls", "--help": "--help", "/tmp/x": "/tmp/x"} {
		if got, err := applyRules(asText(prompt, keys), keys, false); got != want {
			t.Errorf("%q gives %q, %v", prompt, got, err)
		}
	}
}
