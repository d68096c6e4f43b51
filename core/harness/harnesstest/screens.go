// Package harnesstest helps to test an agent program's package against captures of the real program.
package harnesstest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"perch/core/harness"
	"perch/core/term/grid"
)

// CheckScreens compares what a driver makes of each testdata/NAME.ansi with a line such as
// `prompt "ls": >Yes/allow | No/deny`. A cut of any capture must not make it panic.
func CheckScreens(t *testing.T, driver harness.Driver, want map[string]string) {
	t.Helper()
	for name, line := range want {
		capture, err := os.ReadFile("testdata/" + name + ".ansi")
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(driver.View(harness.Display{Grid: grid.FromCapture(string(capture))})); got != line {
			t.Errorf("%s:\n got %s\nwant %s", name, got, line)
		}
		rows := strings.SplitAfter(string(capture), "\n")
		for cut := range rows {
			driver.View(harness.Display{Grid: grid.FromCapture(strings.Join(rows[cut:], ""))})
			driver.View(harness.Display{Grid: grid.FromCapture(strings.Join(rows[:cut], ""))})
		}
	}
}

func when(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func describe(v harness.View) string {
	switch v.Shows {
	case harness.ShowsOther:
		return "other"
	case harness.ShowsBox:
		return fmt.Sprintf("box %q%s%s", v.Box.Draft, when(v.Box.Folded, " folded"), when(v.Box.Busy, " busy"))
	}
	var options []string
	for _, o := range v.Prompt.Options {
		options = append(options, when(o.Current, ">")+when(o.Ticked, "✓")+fmt.Sprintf("%.10s/%s", o.Label, o.Effect)+when(o.Editing, "["+o.Draft+"]"))
	}
	kind := when(v.Shows == harness.ShowsDialog, "dialog") + when(v.Shows == harness.ShowsPrompt, "prompt")
	return fmt.Sprintf("%s %q: %s", kind, v.Prompt.Subject, strings.Join(options, " | "))
}
