package proc

import (
	"strings"
	"testing"
	"time"

	"perch/core/sys/fuzztest"
)

// A process chooses its own name, which must never pass for the fields after it.
func FuzzStat(f *testing.F) {
	const fields = " S 7 42 40 34819 42 4194304 1 0 0 0 30 20 0 0 20 0 1 0 9000 1 1 1 1 1 1 0 0 0 0 0 0 0 0 0 17 1 0 0\n"
	fuzztest.Seed(f, "claude", "tmux: server", "a) Z 1 (b\n", "42 (sh)"+fields)
	f.Fuzz(func(t *testing.T, name string) {
		if p, err := parseStat(42, []byte(name)); err == nil && !strings.Contains(name, "("+p.Name+")") {
			t.Errorf("made up the name %q", p.Name)
		}
		want := Process{Ref: Ref{PID: 42, Start: 9000}, Image: 1, Name: name, Parent: 7, Group: 42, Session: 40, TTY: "/dev/pts/3", Foreground: 42, CPU: time.Second / 2}
		if got, err := parseStat(42, []byte("42 ("+name+")"+fields)); err != nil || got != want {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func FuzzSocketAttributes(f *testing.F) {
	fuzztest.Seed(f, "\x09\x00\x00\x00/a/s\x00\x00\x00\x00\x08\x00\x02\x00abcd", "\x00\x00\x00\x00")
	f.Fuzz(func(t *testing.T, reply string) {
		taken := 0
		for _, value := range attributes([]byte(reply)) {
			taken += 4 + len(value)
		}
		if taken > len(reply) {
			t.Errorf("found %d bytes in %d", taken, len(reply))
		}
	})
}
