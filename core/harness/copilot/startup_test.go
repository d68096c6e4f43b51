package copilot

import (
	"os"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/proc"
)

func TestASilentDialogIsNotLookedAtAgain(t *testing.T) {
	dialog, err := os.ReadFile("testdata/trust.ansi")
	if err != nil {
		t.Fatal(err)
	}
	began := time.Date(2026, 12, 25, 8, 51, 0, 0, time.UTC)
	tty, write := harnesstest.Terminal(t, began)
	pr := &process{Process: proc.Process{TTY: tty, Started: began}}
	looks := func(after time.Duration, screens map[proc.Ref]harness.Screen) bool {
		p := &harness.Pass{News: harness.News{Now: began.Add(after), Screens: screens}}
		if v := pr.startup.judge(p, pr, harness.Verdict{}); v.Need != agent.NeedDialog {
			t.Fatalf("got %+v", v)
		}
		return len(p.Report.Screens) > 0
	}
	if looks(time.Minute, map[proc.Ref]harness.Screen{pr.Ref: {Readable: true, Text: string(dialog)}}) || looks(2*time.Minute, nil) {
		t.Error("it looked at a silent terminal")
	}
	if write(began.Add(2 * time.Minute)); !looks(2*time.Minute, nil) {
		t.Error("it did not look after a write")
	}
}
