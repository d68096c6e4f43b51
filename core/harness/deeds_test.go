package harness

import (
	"testing"
	"time"
)

func TestOnlyACommandThatOpensAPullRequestNamesOne(t *testing.T) {
	const address = "https://github.com/acme/api/pull/42"
	for _, c := range []struct{ command, output, want string }{
		{"git push && gh pr create --fill", "remote: https://github.com/acme/api/pull/new/x\n" + address + "\r\n", address},
		{"gh pr view 42", address, ""},
		{"gh pr create", "a pull request for branch \"x\" already exists:\n" + address, ""},
		{"gh pr create --dry-run", "Body: follows " + address, ""},
	} {
		var f Fold
		f.CommandPrinted(time.Now(), c.command, c.output)
		if got := f.Receipt().PullRequest; got != c.want {
			t.Errorf("%s opened %q", c.command, got)
		}
	}
}

func TestAFileThatIsWrittenOverCountsItsLinesOnlyIfTheyAreKnown(t *testing.T) {
	var f Fold
	f.FileWritten(Edit{Path: "/new", Created: true, After: "a\nb\n"})
	f.FileEdited(Edit{Path: "/new", Patch: "@@ -2 +2 @@\n-b\n+c\n"})
	f.FileWritten(Edit{Path: "/new", Created: true, After: "x\n"})
	if got := f.Receipt().String(); got != "1 file  +1 −0" {
		t.Errorf("a file of its own gives %s", got)
	}
	f.FileWritten(Edit{Path: "/old", After: "x\n"})
	if got := f.Receipt().String(); got != "2 files  +1 −0 · partial" {
		t.Errorf("another gives %s", got)
	}
}
