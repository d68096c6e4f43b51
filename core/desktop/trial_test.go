package desktop

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"perch/core/sys/doctor"
	"perch/core/sys/macos"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestAutomationIsAskedForOnlyWhenAttended(t *testing.T) {
	for _, c := range []struct {
		consent          macos.Consent
		attended, drives bool
		want             doctor.Status
	}{
		{macos.Granted, false, true, doctor.Passed},
		{macos.Denied, true, false, doctor.Failed},
		{macos.Undecided, false, false, doctor.NotTried},
		{macos.NotRunning, false, false, doctor.NotTried},
		{macos.NotRunning, true, true, doctor.NotTried},
	} {
		consentFor := func(bundleID string, ask bool) macos.Consent {
			if ask && !c.attended {
				t.Errorf("%+v: asked", c)
			}
			if bundleID != "com.googlecode.iterm2" {
				return macos.NotRunning
			}
			return c.consent
		}
		got := TryAutomation(consentFor, c.attended)
		if len(got) != 1 || got[0].Status != c.want || c.want == doctor.Failed && !strings.Contains(fmt.Sprint(got), "System Settings") {
			t.Errorf("%+v: %+v", c, got)
		}
		if specOf("iterm2").MayDrive(consentFor, c.attended) != c.drives || !specOf("kitty").MayDrive(consentFor, c.attended) {
			t.Errorf("%+v: MayDrive is wrong", c)
		}
	}
}

// deafBackend takes every request to raise a window, and does nothing.
type deafBackend []Window

func (b deafBackend) Windows(context.Context) ([]Window, error) { return b, nil }
func (deafBackend) Raise(context.Context, Window) error         { return nil }

func TestARaiseThatIsTakenAndIgnoredFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := &proctest.Table{}
		table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 10}, Name: "xterm", Parent: 1}})
		child := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 11}, Name: "perch", Parent: 10, Session: 11, TTY: "/dev/pts/none"}})
		for active, want := range map[bool]string{true: "was raised", false: "did not get the focus"} {
			windows := deafBackend{{ID: "1", PID: 10, Active: active}, {ID: "2", PID: 20, Active: !active}}
			d := &Desktop{Procs: table, Own: Session{"DISPLAY": ":0"}, SystemOf: func(Session) System { return System{Backend: windows} }}
			if got := d.TryRaise(t.Context(), child); !strings.Contains(got.Detail, want) || active != (got.Status == doctor.Passed) {
				t.Errorf("want %q, got %+v", want, got)
			}
		}
	})
}
