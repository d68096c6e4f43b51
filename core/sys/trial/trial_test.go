//go:build unix

package trial

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
	"perch/core/sys/run/runtest"
)

func TestWhatTheTableHasWrongIsNamed(t *testing.T) {
	argv := []string{"/opt/perch-with-a-long-name", ChildCommand, "/s/file"}
	table := &proctest.Table{}
	right := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 7}, Name: "perch-with-a-lo", TTY: "/dev/pts/1"}, Args: argv, Cwd: "/s"})
	wrong := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 8}, Name: "sh"}, Args: argv[:2], Cwd: "/"})
	if got := (Processes{Table: table}).misread(right, argv, "/s"); got != nil {
		t.Errorf("a right entry: %v", got)
	}
	if got := (Processes{Table: table}).misread(wrong, argv, "/s"); !slices.Equal(got, []string{"name", "terminal", "arguments", "folder"}) {
		t.Errorf("a wrong entry: %v", got)
	}
}

func TestAnExitToldEarlyOrNeverFails(t *testing.T) {
	for want, awaitExit := range map[string]func(context.Context, proc.Ref) bool{
		"taken for ended": func(context.Context, proc.Ref) bool { return true },
		"not noticed": func(ctx context.Context, _ proc.Ref) bool {
			<-ctx.Done()
			return false
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := Processes{AwaitExit: awaitExit}.tryExit(t.Context(), proc.Ref{}, NewChild(t.TempDir()))
			if got.Status != doctor.Failed || !strings.Contains(got.Detail, want) {
				t.Errorf("want %q, got %+v", want, got)
			}
		})
	}
}

func TestOnlyFoldersThatExistCanBeMissing(t *testing.T) {
	brew, node := t.TempDir(), t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(node, link); err != nil {
		t.Fatal(err)
	}
	if got := MissingFolders(link, []string{"PATH=" + brew + ":" + node + ":/no/such/folder:."}); got != 1 {
		t.Errorf("%d missing, want only the first", got)
	}
}

func TestBundleAndSignature(t *testing.T) {
	for _, c := range []struct {
		app               string
		codesign          error
		bundle, signature doctor.Status
	}{
		{"/Applications/perch.app", nil, doctor.Passed, doctor.Passed},
		{"/Applications/perch.app", &run.ExitError{Code: 1}, doctor.Passed, doctor.Failed},
		{"/var/T/AppTranslocation/1/d/perch.app", run.ErrTimeout, doctor.Failed, doctor.NotTried},
		{"", nil, doctor.Failed, doctor.NotTried},
	} {
		runner := runtest.New(t)
		if c.app != "" {
			runner.Expect("/usr/bin/codesign", "--verify", "--strict", c.app).Fails(c.codesign)
		}
		if got := TryBundle(t.Context(), runner, c.app+"/Contents/MacOS/perch"); got[0].Status != c.bundle || got[1].Status != c.signature {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestOnlyPerchsOwnCrashReportsCount(t *testing.T) {
	home := t.TempDir()
	dir := filepath.Join(home, "Library", "Logs", "DiagnosticReports")
	_ = os.MkdirAll(dir, 0o700)
	for age, name := range []string{"perchance-2026-01-03-090000.ips", "perch-2026-01-02-090000.ips", "perch-2026-01-01-090000.ips"} {
		_ = os.WriteFile(filepath.Join(dir, name), nil, 0o600)
		_ = os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour))
	}
	if path, _ := LastCrashReport(home); filepath.Base(path) != "perch-2026-01-02-090000.ips" {
		t.Errorf("got %q", path)
	}
}
