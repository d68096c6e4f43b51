package doctor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestATrialThatHangsFailsAndTheRestGoOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan []Finding)
		defer close(stuck)
		report := Try(t.Context(), Redactor{Homes: []string{"/home/ann"}},
			Trial{"icon", time.Minute, func(context.Context) []Finding { return <-stuck }},
			Trial{"slow", time.Minute, func(ctx context.Context) []Finding {
				<-ctx.Done()
				time.Sleep(time.Second)
				return []Finding{Fail("slow", "nothing in /home/ann/x", "Wait.", errors.New("secret"))}
			}},
			Trial{"file", time.Minute, func(context.Context) []Finding { return []Finding{Pass("file", "heard"), Skip("tab", "none")} }},
		)
		const want = `Self-test
  failed     icon  no answer in 1m0s
                   → Try again. If it stays so, log out and in.
  failed     slow  nothing in ~/x; the log has the error
                   → Wait.
  passed     file  heard
  not tried  tab   none

1 passed, 2 failed, 1 not tried.
`
		if report.String() != want {
			t.Errorf("got\n%s", report)
		}
	})
}
