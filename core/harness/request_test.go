package harness_test

import (
	"testing"
	"time"

	"perch/core/harness"
)

func TestTheTaskFollowsTheLatestRequest(t *testing.T) {
	var f harness.Fold
	for _, step := range [][2]string{
		{"Fix the login test", ""},
		{"yes", ""},
		{"Now write the guide\nwith examples", "Now write the guide"},
		{"OK, go on!", "Now write the guide"},
		{"Yes please — let’s do option 2 👍", "Now write the guide"},
		{"继续", "Now write the guide"},
		{"/model opus", "Now write the guide"},
		{"!git status\n--short", "Now write the guide"},
		{"commit", "commit"},
		{"Yes.\n\nThen bump the modules", "Then bump the modules"},
		{"/goal make the build pass", "/goal make the build pass"},
		{"/src/a.go panics", "/src/a.go panics"},
	} {
		var row harness.Sighting
		f.Prompted(time.Now(), step[0])
		f.Report(&row)
		if row.Request != step[1] {
			t.Errorf("after %q: %q, want %q", step[0], row.Request, step[1])
		}
	}
}
