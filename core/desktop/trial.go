package desktop

// This file is the desktop's part of the self-test. It acts only on terminals that the test opened.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"perch/core/sys/doctor"
	"perch/core/sys/macos"
	"perch/core/sys/proc"
	"perch/core/sys/text"
)

// settleWait is how long a window may take to appear, or to get the focus.
const settleWait = 10 * time.Second

// look traces a process in a new survey.
func (d *Desktop) look(ctx context.Context, p proc.Process) (*Survey, Emulator) {
	s := d.Survey()
	e, _ := s.Trace(ctx, p)
	return s, e
}

// TryRaise raises the terminal of each process in turn, and sees that it has the focus. Of two, one at least was behind.
func (d *Desktop) TryRaise(ctx context.Context, processes ...proc.Process) doctor.Finding {
	const name, cure = "window", `Set open = "new-window" in the settings, which needs no raising, or choose another terminal.`
	if sc := d.Survey().screenOf(ctx, d.Own); sc.err != nil {
		switch lack := d.Examine(ctx)[0]; {
		case errors.Is(sc.err, ErrNoWindowCalls):
			return doctor.Finding{Name: name, Status: doctor.NotTried, Detail: "GNOME raises a window only for a click", Cure: lack.Cure}
		case sc.Backend == nil:
			return doctor.Finding{Name: name, Status: doctor.NotTried, Detail: lack.Detail, Cure: lack.Cure}
		case lack.Status != doctor.OK:
			return doctor.Fail(name, "windows "+lack.Detail, lack.Cure, sc.err)
		}
	}
	var e Emulator
	for _, p := range processes {
		if !doctor.Await(ctx, settleWait, func() bool {
			_, e = d.look(ctx, p)
			return e.Reach == Windowed
		}) {
			return doctor.Fail(name, "the window of a new terminal was not found", cure, e.unreachable())
		}
	}
	for _, p := range processes {
		s, e := d.look(ctx, p)
		raised, err := s.Raise(ctx, e)
		if raised.Note != "" {
			return doctor.Fail(name, e.appName()+" came forward, but perhaps with another of its terminals", cure, errors.New(raised.Note))
		}
		if !doctor.Await(ctx, settleWait, func() bool {
			s, e := d.look(ctx, p)
			active, _ := e.screen.active()
			return active.ID == raised.Window.ID && s.Focus(ctx, e) != Elsewhere
		}) {
			return doctor.Fail(name, "a window of "+e.appName()+" did not get the focus", cure, err)
		}
	}
	return doctor.Pass(name, "one of "+e.appName()+" was raised over another, and got the focus")
}

// TryTab has the emulator select the terminal of each process in turn, and asks it which one is in front. Of two, one at least was behind.
func (d *Desktop) TryTab(ctx context.Context, first, second proc.Process) doctor.Finding {
	const name = "tab"
	s, e := d.look(ctx, first)
	other, _ := s.Trace(ctx, second)
	one, two := s.tabOf(e), s.tabOf(other)
	switch {
	case one == nil || two == nil:
		return doctor.Finding{Name: name, Status: doctor.NotTried, Detail: "perch cannot choose tabs in " + e.appName(), Cure: specOf(e.App.Name).tabAdvice}
	case one.identity().group != two.identity().group:
		return doctor.Skip(name, e.appName()+" gave each new terminal a window with no other tab to choose")
	}
	for _, t := range []tab{one, two} {
		if err := t.choose(ctx); err != nil {
			return doctor.Fail(name, e.appName()+" did not select a tab", cmp.Or(tabAdvice(e, err), doctor.ReportIt), err)
		}
		var front string
		doctor.Await(ctx, settleWait, func() bool {
			if scripted, remembers := t.(rememberingTab); remembers {
				scripted.forgetFront()
			}
			front, _ = t.front(ctx)
			return front == "" || front == t.identity().id
		})
		if front == "" {
			return doctor.Skip(name, e.appName()+" agreed to select one, but does not say which is in front")
		}
		if front != t.identity().id {
			return doctor.Fail(name, e.appName()+" has another tab in front than the one chosen", doctor.ReportIt, nil)
		}
	}
	return doctor.Pass(name, e.appName()+" selected each of two, and says that it came to the front")
}

// ConsentFunc is macos.ConsentFor, or a stand-in.
type ConsentFunc func(bundleID string, ask bool) macos.Consent

// TryAutomation says, for each running emulator that takes scripts, whether macOS lets perch control it.
func TryAutomation(consentFor ConsentFunc, ask bool) (findings []doctor.Finding) {
	const name = "automation"
	for _, spec := range emulators {
		if !spec.scripted {
			continue
		}
		switch consent := consentFor(spec.App.BundleID, ask); consent {
		case macos.NotRunning:
		case macos.Granted:
			findings = append(findings, doctor.Pass(name, "perch may control "+spec.App.Title))
		case macos.Denied:
			findings = append(findings, doctor.Fail(name, "perch may not control "+spec.App.Title, text.Sentence(macos.ErrDenied.Error())+".", nil))
		case macos.Undecided:
			findings = append(findings, doctor.Skip(name, "macOS has yet to ask about "+spec.App.Title+", which it does when the test is run from a terminal or the menu"))
		default:
			findings = append(findings, doctor.Skip(name, fmt.Sprintf("macOS gives error %d for %s", consent, spec.App.Title)))
		}
	}
	if findings == nil {
		return []doctor.Finding{doctor.Skip(name, "no terminal that takes scripts is running")}
	}
	return findings
}

// MayDrive reports whether the emulator can be driven, with no question to the person unless ask is set.
func (spec EmulatorSpec) MayDrive(consentFor ConsentFunc, ask bool) bool {
	if !spec.scripted {
		return true
	}
	consent := consentFor(spec.App.BundleID, false)
	return consent == macos.Granted || ask && consent != macos.Denied
}

// CloseEnded closes the terminal with a title, in an emulator that keeps one open after its command has ended.
func (d *Desktop) CloseEnded(ctx context.Context, spec EmulatorSpec, title string) error {
	if runtime.GOOS != "darwin" || spec.closeScript == "" {
		return nil
	}
	_, err := macos.Script{App: spec.App.Title, Source: spec.closeScript}.Run(ctx, d.Runner, 2*callTimeout, title)
	return err
}
