//go:build unix

package run

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
