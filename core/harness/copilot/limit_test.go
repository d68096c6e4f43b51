package copilot

import (
	"os"
	"testing"

	"perch/core/harness"
	"perch/core/term/grid"
)

func TestADialogAtALimitIsKnownOnEachOfItsPages(t *testing.T) {
	raw, err := os.ReadFile("testdata/limit.ansi")
	if err != nil {
		t.Fatal(err)
	}
	const credits = "It has reached its session's limit of AI credits"
	for name, c := range map[string]struct{ screen, want string }{
		"the options":  {string(raw), credits},
		"the field":    {"╭──╮\n│ Session limit reached │\n│ New max: │\n╰──╯\n", credits},
		"a rate limit": {"╭──╮\n│ Switch to auto mode? │\n│ │\n│ ❯ 1. Yes │\n│   2. No (Esc) │\n╰──╯\n", "Its model is rate limited. Switch to auto mode?"},
		"a reply":      {" ● Session limit reached\n──\n❯\n──\n help\n", ""},
	} {
		if got := limitOn(harness.Display{Grid: grid.FromCapture(c.screen)}); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
