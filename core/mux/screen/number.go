package screen

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"perch/core/mux"
	"perch/core/sys/text"
)

// markTries allows screen a moment to read a mark from the window's terminal.
const markTries = 5

// query asks the server. With @ before it, screen 4.9 does not flash a command's answer at the person, but for that of `windows`.
func (w *window) query(ctx context.Context, args ...string) (string, error) {
	out, err := w.runner.Output(ctx, w.command(append([]string{"-S", w.address()}, args...)...))
	return strings.TrimSpace(string(out)), err
}

// currentNumber returns the number that the window has now, which `:number` and `:collapse` change. Nothing in screen 4.9
// lists a window's terminal, so perch puts a mark in its status for a moment. That is output, so its program receives nothing.
func (w *window) currentNumber(ctx context.Context) (string, error) {
	status := func() (string, error) { return w.query(ctx, "-p", w.number, "-Q", "@echo", "-p", "%h") }
	old, err := status()
	// screen 4.0, which macOS has, takes no queries, and must not be left with the mark.
	if err != nil {
		if _, err := w.query(ctx, "-Q", "@number"); err != nil {
			return w.number, errors.New("this screen does not say which window it shows")
		}
	}
	mark := "perch-" + rand.Text()[:8]
	if err := w.setStatus(mark); err != nil {
		return w.number, err
	}
	defer func() { _ = w.setStatus(old) }()
	for range markTries {
		if now, _ := status(); now == mark {
			return w.number, nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	old = "" // it was another window's
	listed, _ := w.query(ctx, "-Q", "@windows", " %n %h")
	before, _, found := strings.Cut(listed, " "+mark)
	if !found {
		return w.number, errors.New("screen does not say what number its window has now")
	}
	return before[strings.LastIndexByte(before, ' ')+1:], nil
}

func (w *window) setStatus(status string) error {
	tty, err := os.OpenFile(w.tty, os.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	_ = tty.SetWriteDeadline(time.Now().Add(time.Second)) // Ctrl-S stops a terminal's output
	_, err = fmt.Fprintf(tty, "\x1b_%s\x1b\\", text.Line(status))
	return errors.Join(err, tty.Close())
}

// Confirm implements mux.Confirmer. It follows a Focus.
func (w *window) Confirm(ctx context.Context, _ mux.Client) error {
	if w.doubt != nil {
		return w.doubt
	}
	if len(w.displays()) > 1 {
		return errors.New("screen does not say which window each of several terminals shows")
	}
	answer, err := w.query(ctx, "-Q", "@number")
	if shown, _, _ := strings.Cut(answer, " "); err == nil && shown != w.selected {
		return mux.Elsewhere(kind)
	}
	return err
}
