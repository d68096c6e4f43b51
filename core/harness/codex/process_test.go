package codex

import (
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/proc"
)

func TestASilentDialogIsNotLookedAtAgain(t *testing.T) {
	began := time.Date(2026, 12, 25, 8, 48, 0, 0, time.UTC)
	planned := &thread{home: &home{}, log: harness.NewLog("", newRollout)}
	planned.log.Records.plan = "Split it"
	planned.log.Records.Finished(began)
	for screen, judge := range map[string]func(*process, *harness.Pass) harness.Verdict{
		trustQuestion:              (*process).atStart,
		capture(t, "0.177.3/plan"): func(pr *process, p *harness.Pass) harness.Verdict { return pr.atPlan(p, planned) },
	} {
		tty, write := harnesstest.Terminal(t, began)
		pr, now, p := newProcess(harness.Process{Process: proc.Process{TTY: tty, Started: began}}), began, &harness.Pass{}
		play := func(seconds int) (looks int, state agent.State) {
			for range seconds {
				now = now.Add(time.Second)
				news := harness.News{Now: now}
				if len(p.Report.Screens) > 0 {
					looks, news.Screens = looks+1, map[proc.Ref]harness.Screen{pr.Ref: {Readable: true, Text: screen, Styled: screen}}
				}
				p = &harness.Pass{News: news}
				pr.Hear(p)
				state = judge(pr, p).State
			}
			return looks, state
		}
		play(30)
		if looks, state := play(120); looks != 0 || state != agent.Waiting {
			t.Errorf("%q in silence: %s after %d looks", screen, state, looks)
		}
		screen = "? for shortcuts"
		write(now)
		if _, state := play(2); state == agent.Waiting {
			t.Error("it still waits after the dialog has gone")
		}
	}
}
