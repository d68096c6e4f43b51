//go:build unix

package logfile

import (
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestAStandardErrorThatLeadsNowhereGoesToTheLog(t *testing.T) {
	if dir := os.Getenv("LOG_TEST_DIR"); dir != "" {
		log := In(dir)
		log.MakeDefault(slog.LevelInfo)
		log.TakeStandardError()
		_ = os.Remove(log.Path())
		slog.Info("in a new file")
		_, _ = syscall.Write(2, []byte("uncaught exception\n")) // as Objective-C does
		go panic("the end")
		select {}
	}
	for _, read := range []bool{false, true} {
		log := In(t.TempDir())
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LOG_TEST_DIR="+strings.TrimSuffix(log.Path(), "perch.log"))
		var stderr strings.Builder
		if read {
			child.Stderr = &stderr
		}
		_ = child.Run()
		content := contentOf(log.Path())
		if strings.Contains(content, "uncaught") == read || strings.Contains(stderr.String(), "uncaught") != read {
			t.Errorf("read %v: the log has %q, and standard error %q", read, content, &stderr)
		}
		if _, found := log.LastCrash(); !found || strings.Count(content, "panic: the end") != 1 {
			t.Errorf("read %v: want one trace in %q", read, content)
		}
	}
}
