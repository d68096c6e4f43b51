package run

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// repeatWindow is how long a program must go without failing in some way before that way is news again.
const repeatWindow = 10 * time.Minute

// warned holds when each program last failed in each way. It is the process's, as the log is.
var warned = struct {
	sync.Mutex
	at map[string]time.Time
}{at: map[string]time.Time{}}

// logOutcome logs a command that failed, or that used over half of its deadline, if it has one.
// Of the command it gives the program's name alone: any argument, and any output, may be an agent's text or a secret.
func logOutcome(c Command, began time.Time, err error) {
	took := time.Since(began)
	var outcome string
	switch {
	case errors.Is(err, context.Canceled):
		return
	case err != nil:
		outcome = failureOf(err)
	case c.Timeout > 0 && took > c.Timeout/2:
		outcome = "slow"
	default:
		return
	}
	program := filepath.Base(c.Argv[0])
	level := slog.LevelWarn
	if repeats(program + " " + outcome) {
		level = slog.LevelDebug
	}
	slog.Log(context.Background(), level, "outside command", "program", program, "outcome", outcome, "took", took.Round(time.Millisecond))
}

func failureOf(err error) string {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.status()
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	for _, known := range []error{ErrTimeout, errTooMuch, exec.ErrNotFound, exec.ErrWaitDelay} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	return "failed"
}

func repeats(failure string) bool {
	warned.Lock()
	defer warned.Unlock()
	maps.DeleteFunc(warned.at, func(_ string, at time.Time) bool { return time.Since(at) >= repeatWindow })
	_, known := warned.at[failure]
	warned.at[failure] = time.Now()
	return known
}

// WithoutOutput words an error for the log: what a program printed gives way to its exit status.
func WithoutOutput(err error) string {
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Message != "" {
		return strings.ReplaceAll(err.Error(), exit.Message, exit.status())
	}
	return err.Error()
}
