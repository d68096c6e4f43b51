package proc

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestStatWithBracketsInTheName(t *testing.T) {
	stat := "42 (a) b (c) T 7 42 40 34819 43 0 0 0 0 0 30 20 0 0 20 0 1 0 47319" + strings.Repeat(" 0", 15) + " 17 0\n"
	got, err := parseStat(42, []byte(stat))
	want := Process{
		Ref: Ref{PID: 42, Start: 47319}, Name: "a) b (c", Parent: 7, Group: 42, Session: 40,
		TTY: "/dev/pts/3", Foreground: 43, Suspended: true, CPU: 500 * time.Millisecond,
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := parseStat(42, []byte(strings.Replace(stat, " 17 0", " -1 0", 1))); !errors.Is(err, ErrGone) {
		t.Errorf("a thread gave %v", err)
	}
}
