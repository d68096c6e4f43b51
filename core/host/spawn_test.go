package host

import (
	"slices"
	"testing"
)

func TestPanesDoNotInheritTheTerminalThatStartedTheHost(t *testing.T) {
	outer := []string{"ONE", "TWO_*", "KITTY_*"}
	got := inherited([]string{"HOME=/h", "ONE=1", "ONE_DIR=/d", "TWO_PANE=2", "KITTY_PID=3"}, outer).entries()
	if want := []string{"HOME=/h", "ONE_DIR=/d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
