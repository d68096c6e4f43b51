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

func TestAYesIsOfferedOnlyForWhatWasSeenWhole(t *testing.T) {
	short := Prompt{Text: "Run?\n./test.sh", Command: "./test.sh"}
	long := Prompt{Text: "Run?\nrm a.txt\n./test.sh", Command: "rm a.txt\n./test.sh"}
	cut := Prompt{Text: "./test.sh", Command: "./test.sh", Partial: true}
	for _, c := range []struct {
		prompt Prompt
		choice Effect
		seen   string
		want   bool
	}{
		{short, Allows, "./test.sh", true}, {short, Widens, "./test.sh", false}, {short, Widens, short.Text, true}, {short, Allows, "ls", false},
		{long, Allows, "./test.sh", false}, {long, Allows, long.Command, false}, {long, Allows, long.Text, true},
		{cut, Allows, "./test.sh", false}, {cut, Trusts, cut.Text, false}, {cut, Denies, "", true}, {cut, Answers, "", true},
		{Prompt{}, Allows, "", false}, {Prompt{Text: "Edit a.txt?"}, Allows, "a.txt", false},
	} {
		if got := c.prompt.Offers(c.choice, c.seen); got != c.want {
			t.Errorf("%q on %+v, having seen %q: got %t", c.choice, c.prompt, c.seen, got)
		}
	}
}
