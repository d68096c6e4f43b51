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
	if runtime.GOOS == "windows" {
		return finding(doctor.OK, "toasts: a click opens the agent", "")
	}
	self, _ := os.Executable()
	self, _ = filepath.EvalSymlinks(self)
	if strings.Contains(self, ".app/Contents/MacOS/") {
		return finding(doctor.OK, "the notification centre, if perch is allowed in System Settings > Notifications", "")
	}
	if _, err := runner.Look("terminal-notifier"); err == nil {
		return finding(doctor.OK, "terminal-notifier: a click opens the agent", "")
	}
	return finding(doctor.Problem, "plain banners, which report no click", "Install perch.app, or terminal-notifier.")
}

// Available reports whether a notification sent now would show: these systems always have a service.
func Available(context.Context) bool { return true }
