package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"perch/core/sys/doctor"
	"perch/core/sys/run"
)

// TryBundle checks that a program is in an app that macOS can keep consent for.
func TryBundle(ctx context.Context, runner run.Runner, program string) []doctor.Finding {
	const reinstall = "Install perch.app again, and open that."
	app, _, bundled := strings.Cut(program, ".app/Contents/MacOS/")
	if !bundled {
		return []doctor.Finding{
			doctor.Fail("bundle", program+" is in no app, so its banners are another program's", "Install perch.app, and open that.", nil),
			doctor.Skip("signature", "there is no app"),
		}
	}
	app += ".app"
	bundle := doctor.Pass("bundle", app)
	if strings.Contains(app, "/AppTranslocation/") {
		bundle = doctor.Fail("bundle", "macOS runs perch from a temporary copy", "Move perch.app to Applications, and open it there.", nil)
	}
	signature := doctor.Pass("signature", "codesign accepts it")
	_, err := runner.Output(ctx, run.Command{Argv: []string{"/usr/bin/codesign", "--verify", "--strict", app}, Timeout: eventWait})
	if _, refused := errors.AsType[*run.ExitError](err); refused {
		signature = doctor.Fail("signature", "codesign rejects it, so macOS may refuse notifications and forget consent", reinstall, err)
	} else if err != nil {
		signature = doctor.Skip("signature", "codesign does not answer")
	}
	return []doctor.Finding{bundle, signature}
}

// LastCrashReport returns the newest report that macOS wrote of a crash of perch. It also has those that left no trace in the log.
func LastCrashReport(home string) (path string, at time.Time) {
	dir := filepath.Join(home, "Library", "Logs", "DiagnosticReports")
	entries, _ := os.ReadDir(dir)
	names := regexp.MustCompile(`^perch[-_]\d{4}-.*\.(ips|crash)$`)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && names.MatchString(entry.Name()) && info.ModTime().After(at) {
			path = filepath.Join(dir, entry.Name())
			at = info.ModTime()
		}
	}
	return path, at
}
