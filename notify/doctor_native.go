//go:build darwin || windows

package notify

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"perch/core/sys/doctor"
	"perch/core/sys/run"
)

// Examine says which sender perch would use. It does not ask for consent, so it cannot tell whether that was given.
func Examine(_ context.Context, runner run.Runner) doctor.Finding {
	f := doctor.Finding{Name: "notifications", Status: doctor.OK}
	self, _ := os.Executable()
	self, _ = filepath.EvalSymlinks(self)
	if runtime.GOOS == "windows" {
		f.Detail = "toasts: a click opens the agent"
	} else if strings.Contains(self, ".app/Contents/MacOS/") {
		f.Detail = "the notification centre, if perch is allowed in System Settings > Notifications"
	} else if _, err := runner.Look("terminal-notifier"); err == nil {
		f.Detail = "terminal-notifier: a click opens the agent"
	} else {
		f.Status, f.Detail, f.Cure = doctor.Problem, "plain banners, which report no click", "Install perch.app, or terminal-notifier."
	}
	return f
}

// Available reports whether a notification sent now would show: these systems always have a service.
func Available(context.Context) bool { return true }
