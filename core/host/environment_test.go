package host

import (
	"slices"
	"testing"

	"perch/core/mux"
)

func TestPanesDoNotInheritTheTerminalThatStartedTheHost(t *testing.T) {
	outer := mux.Variables{Markers: []string{"ONE"}, Prefixes: []string{"TWO_"}, Locators: []string{"ONE_DIR"}}
	got := inherited([]string{"HOME=/h", "ONE=1", "ONE_DIR=/d", "TWO_PANE=2", "KITTY_PID=3"}, outer).entries()
	if want := []string{"HOME=/h", "ONE_DIR=/d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
