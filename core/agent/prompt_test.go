package agent

import (
	"strings"
	"testing"
)

func TestOnlyOneShortPlainLineIsBrief(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./...": true, strings.Repeat("é", 80): true,
		strings.Repeat("x", 81): false, "": false, "ls\nrm x": false, "ls\rrm x": false, "ls\tx": false,
		"echo 'a  b'": false, "ls \u202ex": false, "ls\u200bx": false, "ls\u00a0x": false,
	} {
		if _, got := (Call{Text: command, Command: true}).Brief(); got != want {
			t.Errorf("%q: brief is %t", command, got)
		}
	}
	if _, brief := (Call{Text: "A plan"}).Brief(); brief {
		t.Error("only a command can be brief")
	}
}
