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
