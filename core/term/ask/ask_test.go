package ask

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/term/keys"
)

// typing returns a terminal that gets each input in turn. An empty one is a pause in which keys come to count.
func typing(inputs ...string) (*Terminal, *strings.Builder) {
	in, keyboard := io.Pipe()
	shown := &strings.Builder{}
	t := &Terminal{out: shown, events: make(chan keys.Event), columns: 10, lines: 5}
	go t.read(in)
	go func() {
		defer keyboard.Close()
		for _, input := range inputs {
			pause := quietFor / 2
			if input == "" {
				pause = 2 * quietFor
			}
			time.Sleep(pause)
			_, _ = io.WriteString(keyboard, input)
		}
	}()
	return t, shown
}

const pasted = "\x1b[200~1\r\x1b[201~"

func TestKeysThatAreTypedAheadHeldOrPastedChooseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal, _ := typing("1\r", "1", "1", "1", "\r", "", pasted, "4\x7f3", "\r")
		if choice, err := terminal.Choice(t.Context(), "? "); choice != "3" || err != nil {
			t.Errorf("got %q, %v", choice, err)
		}
	})
}

func TestTextMayBePastedAndEndsOnlyAtATypedEnter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal, _ := typing("", pasted, "é\r")
		if reply, err := terminal.Text(t.Context(), "? "); reply != "1\né" || err != nil {
			t.Errorf("got %q, %v", reply, err)
		}
	})
}

func TestATallTextIsShownAPageAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal, shown := typing("", "\r", "\r", "\r", "\x03")
		err := terminal.Show(t.Context(), "one\na line that wraps\nfour\nfive\n")
		if got := shown.String(); !errors.Is(err, ErrGaveUp) || !strings.Contains(got, "four") || strings.Contains(got, "five") {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
