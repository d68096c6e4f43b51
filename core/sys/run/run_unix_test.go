//go:build unix

package run

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAScriptsOwnWordsAreItsError(t *testing.T) {
	err := System{}.Script(t.Context(), Command{Argv: []string{"sh", "-c", "cat >&2; exit 3"}, Stdin: []byte("no network\nmore"), Timeout: time.Minute})
	if err == nil || err.Error() != "sh: no network" {
		t.Errorf("got %v", err)
	}
}

func TestAScriptsChildrenEndAtItsDeadline(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "held")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	held, err := os.OpenFile(fifo, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	err = System{}.Script(t.Context(), Command{Argv: []string{"sh", "-c", `sleep 60 >"$0" & wait`, fifo}, Timeout: 500 * time.Millisecond})
	if !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
	// The read ends once no child holds the other end.
	_ = held.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(held); err != nil {
		t.Errorf("a child lives on: %v", err)
	}
}

func TestAProgramThatPrintsWithoutEndIsCutOff(t *testing.T) {
	if out, err := (System{}).Output(t.Context(), Command{Argv: []string{"yes"}, Timeout: time.Minute}); !errors.Is(err, errTooMuch) {
		t.Errorf("%d bytes, %v", len(out), err)
	}
}

func TestTheLogTellsOfAFailureOnceAndHoldsNoArgumentOrOutput(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	clear(warned.at)
	shell := func(script string) Command {
		return Command{Argv: []string{"/bin/sh", "-c", script, "secret"}, Timeout: time.Minute}
	}
	var failure error
	for range 2 {
		_, _ = System{}.Output(t.Context(), shell("echo $0"))
		_, failure = System{}.Output(t.Context(), shell("echo $0; echo $0 >&2; exit 7"))
		_ = System{}.Script(t.Context(), shell("echo $0 >&2; exit 8"))
		_ = System{}.Start(Command{Argv: []string{"perch-absent", "secret"}})
		logOutcome(shell(""), time.Now().Add(-time.Minute), nil)
	}
	want := []string{`program=sh outcome="exit status 7" took=`, `outcome="exit status 8"`, "program=perch-absent", "outcome=slow"}
	lines := slices.Collect(strings.Lines(log.String()))
	if !slices.EqualFunc(lines, want, strings.Contains) || strings.Contains(log.String(), "secret") {
		t.Errorf("the log reads:\n%s", &log)
	}
	if got := WithoutOutput(fmt.Errorf("on_event: %w", failure)); got != "on_event: sh: exit status 7" {
		t.Errorf("got %q", got)
	}
}
