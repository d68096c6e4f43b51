package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"perch/core/sys/run"
)

// The statuses of a self-test, which tries for real what the other checks only look at.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"
	NotTried Status = "not_tried"
)

// Pass is the finding for an ability that worked.
func Pass(name, detail string) Finding { return Finding{Name: name, Status: Passed, Detail: detail} }

// Skip is the finding for an ability that was not tried, and why.
func Skip(name, why string) Finding { return Finding{Name: name, Status: NotTried, Detail: why} }

// Fail is the finding for an ability that did not work. The cause, if any, goes only to the log: it may quote anything.
func Fail(name, detail, cure string, cause error) Finding {
	if cause != nil {
		slog.Warn("self-test failed", "trial", name, "error", run.WithoutOutput(cause))
		detail += "; the log has the error"
	}
	return Finding{Name: name, Status: Failed, Detail: detail, Cure: cure}
}

// ReportIt is the cure for a failure that only a change to perch can mend.
const ReportIt = "Please report it, with this output."

// Trial tries an ability on things of its own making, and removes them. Its first finding has its name.
type Trial struct {
	Name string
	// Limit is when its context ends.
	Limit time.Duration
	Try   Check
}

// tidyWait is how long a trial has to clean up once its context has ended.
const tidyWait = 5 * time.Second

// Try makes the trials one after another, since some move the focus, and gives up on any that hangs.
func Try(ctx context.Context, redactor Redactor, trials ...Trial) Report {
	all := func(ctx context.Context) (findings []Finding) {
		for _, t := range trials {
			if ctx.Err() == nil {
				findings = append(findings, t.run(ctx)...)
			}
		}
		return findings
	}
	return Run(ctx, redactor, Section{Name: "Self-test", Checks: []Check{all}})
}

func (t Trial) run(ctx context.Context) []Finding {
	ctx, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	done := make(chan []Finding, 1)
	go func() { done <- t.Try(ctx) }()
	select {
	case findings := <-done:
		return findings
	case <-ctx.Done():
	}
	select {
	case findings := <-done:
		return findings
	case <-time.After(tidyWait):
		return []Finding{Fail(t.Name, fmt.Sprintf("no answer in %v", t.Limit), "Try again. If it stays so, log out and in.", nil)}
	}
}

// Await polls for what another program does in its own time, and reports whether it came within the limit.
func Await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(50 * time.Millisecond):
		}
	}
	return true
}

// Count returns how many findings have a status.
func (r Report) Count(status Status) (n int) {
	for _, f := range r.Findings {
		if f.Status == status {
			n++
		}
	}
	return n
}

// Tally sums up a self-test.
func (r Report) Tally() string {
	return fmt.Sprintf("%d passed, %d failed, %d not tried", r.Count(Passed), r.Count(Failed), r.Count(NotTried))
}
