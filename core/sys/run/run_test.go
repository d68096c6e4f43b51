package run

import (
	"errors"
	"os"
	"os/exec"
	"testing"
)

func TestAFallbackRunsOnlyWhenTheProgramIsMissing(t *testing.T) {
	self, other := os.Args[0], t.TempDir()
	for _, c := range []Command{{Argv: []string{self}, Fallback: other}, {Argv: []string{"no-such-program"}, Fallback: self}} {
		if cmd, err := (System{}).Prepare(t.Context(), c); err != nil || cmd.Path != self {
			t.Errorf("%+v: got %v, %v", c, cmd, err)
		}
	}
	if _, err := (System{}).Prepare(t.Context(), Command{Argv: []string{"no-such-program"}, Fallback: other + "/gone"}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestABatchFileIsGivenNoCode(t *testing.T) {
	for _, c := range []struct {
		program, arg string
		allowed      bool
	}{
		{"claude.cmd", "fix the test, please", true},
		{"claude.CMD", "this & that", false},
		{"claude.bat", "%PATH%", false},
		{"claude.cmd", "two\nlines", false},
		{"claude.exe", `"this" & %that%`, true},
	} {
		if err := checkBatchArguments(c.program, []string{"--bg", c.arg}); (err == nil) != c.allowed {
			t.Errorf("%s %q: %v", c.program, c.arg, err)
		}
	}
}
