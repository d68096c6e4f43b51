package client

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"perch/core/host/wire"
	"perch/core/term/keys"
)

// Terminal is one that the host may draw on.
type Terminal struct {
	in, out *os.File
	// cooked is how to leave it, and nil while it is not held.
	cooked *term.State
	// keyboard and screen are the quickest ways to in and out.
	keyboard io.Reader
	screen   io.Writer
}

// TerminalOn returns the terminal that both files are, or nil.
func TerminalOn(in, out *os.File) *Terminal {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	return &Terminal{in: in, out: out, keyboard: in, screen: out}
}

func (t *Terminal) size() wire.Size {
	columns, rows, _ := term.GetSize(int(t.out.Fd()))
	if columns == 0 || rows == 0 {
		columns, rows = 80, 24
	}
	return wire.Size{Columns: columns, Rows: rows}
}

func (t *Terminal) obey(kind wire.Kind, body []byte, host io.WriteCloser) (err error) {
	resized := func() { _ = wire.Send(host, wire.KindSize, t.size()) }
	switch kind {
	case wire.KindFrame:
		_, err = t.screen.Write(body)
	case wire.KindAttached:
		t.quicken()
		err = t.hold()
		onResize(resized)
		// The size may have changed before anything listened for that.
		resized()
		go t.forward(host)
	case wire.KindSuspend:
		t.release()
		suspend()
		err = t.hold()
		resized()
	}
	return err
}

// forward hangs up on the host when the terminal has gone.
// quicken opens the terminal again, as Linux allows, so that it can be polled without becoming non-blocking for
// the shell. One thread then does all, and no key waits for a second to wake.
func (t *Terminal) quicken() {
	again := func(f *os.File, access int) (*os.File, error) {
		return os.OpenFile(fmt.Sprint("/proc/self/fd/", f.Fd()), access|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	}
	if in, err := again(t.in, os.O_RDONLY); err == nil {
		t.keyboard = wire.Direct(in)
		runtime.GOMAXPROCS(1)
	}
	if out, err := again(t.out, os.O_WRONLY); err == nil {
		t.screen = wire.Direct(out)
	}
}

func (t *Terminal) forward(host io.WriteCloser) {
	defer host.Close()
	input := make([]byte, 16<<10)
	for {
		n, err := t.keyboard.Read(input)
		if err != nil || wire.Write(host, wire.KindInput, input[:n]) != nil {
			return
		}
	}
}

func (t *Terminal) hold() (err error) {
	if t.cooked, err = term.MakeRaw(int(t.in.Fd())); err == nil {
		_, err = t.out.WriteString(keys.Setup)
	}
	return err
}

func (t *Terminal) release() {
	if t.cooked != nil {
		_, _ = t.out.WriteString(keys.Restore)
		_ = term.Restore(int(t.in.Fd()), t.cooked)
		t.cooked = nil
	}
}
