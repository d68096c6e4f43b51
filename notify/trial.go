package notify

import (
	"context"
	"errors"
	"runtime"
	"time"

	"perch/core/agent"
	"perch/core/sys/doctor"
)

const (
	// ClickWait is how long the self-test's notification waits for a click.
	ClickWait = 15 * time.Second
	// showWait is how long a service may take to list a notification, or to drop it.
	showWait = 5 * time.Second

	trialTag tag = "self-test"
	// trialID is no agent's: those have no dash.
	trialID agent.ID = "self-test"
)

// lister is a sender that can tell whether the system has a notification.
type lister interface {
	delivered(ctx context.Context, t tag) (bool, error)
}

func (n *Notifier) interceptTrialClicks() {
	open := n.options.Open
	n.options.Open = func(id agent.ID) {
		if id != trialID {
			open(id)
			return
		}
		select {
		case n.trialClicks <- struct{}{}:
		default:
		}
	}
}

// Try posts a notification the way that alerts go, and withdraws it. If the test is attended, it asks for a click in between.
func (n *Notifier) Try(ctx context.Context, attended bool) []doctor.Finding {
	const name = "notification"
	click := doctor.Skip("click", "there is no terminal to ask in")
	// The system's own account names the cause and the cure best.
	setUp := Examine(ctx, n.options.Runner)
	failed := func(detail string, cause error) []doctor.Finding {
		noClick := doctor.Skip("click", "it needs a notification that works")
		if setUp.Cure != "" {
			return []doctor.Finding{doctor.Fail(name, detail+": "+setUp.Detail, setUp.Cure, cause), noClick}
		}
		return []doctor.Finding{doctor.Fail(name, detail, "Allow perch in your desktop's notification settings, or restart its notification service.", cause), noClick}
	}

	p := post{alert: alert{tag: trialTag, kind: kindNote, title: "perch is testing itself", body: "There is nothing to do."}, news: true}
	switch {
	case runtime.GOOS == "windows":
		click.Detail = "on Windows a click starts another perch"
	case attended && setUp.Status != doctor.Problem:
		p.kind = kindWait
		p.opens = trialID
		p.body = "Click this notification."
	}
	select {
	case <-n.trialClicks: // too late for an earlier test
	default:
	}
	err := n.do(ctx, func(ctx context.Context, out *outbox) error {
		out.showing[p.tag] = p.alert
		return out.sender.show(ctx, p)
	})
	if err == nil && !doctor.Await(ctx, showWait, func() bool { return len(n.trialClicks) > 0 || n.lists(ctx, true) }) {
		err = errors.New("the system does not list it")
	}
	if err == nil && p.opens != "" {
		click = n.awaitClick(ctx)
	}
	// Even one that failed is withdrawn, or it would be shown once a service starts.
	withdrawErr := n.do(context.WithoutCancel(ctx), func(ctx context.Context, out *outbox) error {
		delete(out.showing, p.tag)
		return out.sender.withdraw(ctx, p.tag)
	})
	switch {
	case err != nil:
		return failed("not posted", err)
	case setUp.Status == doctor.Problem:
		return failed("posted", nil)
	case runtime.GOOS == "windows":
		return []doctor.Finding{doctor.Pass(name, "posted; a toast cannot be withdrawn"), click}
	// Services answer with an error for one that the person has closed, which only an attended test gives time for.
	case withdrawErr != nil && !attended, !doctor.Await(ctx, showWait, func() bool { return n.lists(ctx, false) }):
		return failed("posted, but not withdrawn", withdrawErr)
	}
	passed := doctor.Pass(name, "posted and withdrawn; "+setUp.Detail)
	passed.Cure = setUp.Cure
	return []doctor.Finding{passed, click}
}

func (n *Notifier) awaitClick(ctx context.Context) doctor.Finding {
	select {
	case <-n.trialClicks:
		return doctor.Pass("click", "it reached perch")
	case <-time.After(ClickWait):
	case <-ctx.Done():
	}
	return doctor.Finding{
		Name: "click", Status: doctor.NotTried, Detail: "none came in " + ClickWait.String(),
		Cure: "If you saw no notification, turn off Do Not Disturb. If you clicked it, please report that.",
	}
}

// lists reports whether the system has the trial's notification, or lacks it, as wanted. One that cannot tell is believed.
func (n *Notifier) lists(ctx context.Context, wanted bool) bool {
	return n.do(ctx, func(ctx context.Context, out *outbox) error {
		system, tells := out.sender.(lister)
		if !tells {
			return nil
		}
		has, err := system.delivered(ctx, trialTag)
		if has != wanted {
			return errors.New("not yet")
		}
		return err
	}) == nil
}

// do has Serve run an errand. Once that has begun it is waited for, so that nothing is left on screen.
func (n *Notifier) do(ctx context.Context, errand func(context.Context, *outbox) error) error {
	done := make(chan error, 1)
	select {
	case n.errands <- func(ctx context.Context, out *outbox) { done <- errand(ctx, out) }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	case <-n.stopped:
		return errors.New("perch is quitting")
	}
}
