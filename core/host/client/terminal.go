package client

import (
	"io"
	"os"

	"golang.org/x/term"

	"perch/core/host/wire"
	"perch/core/term/keys"
)

// Terminal is one that the host may draw on.
type Terminal struct {
	in, out *os.File
	// cooked is how to leave it, and nil while it is not held.
	cooked *term.State
}

// TerminalOn returns the terminal that both files are, or nil.
func TerminalOn(in, out *os.File) *Terminal {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	return &Terminal{in: in, out: out}
}

func (t *Terminal) size() wire.Size {
	columns, rows, _ := term.GetSize(int(t.out.Fd()))
	if columns == 0 || rows == 0 {
		columns, rows = 80, 24
	}
	return wire.Size{Columns: columns, Rows: rows}
}

func (t *Terminal) handle(kind wire.Kind, body []byte, host io.WriteCloser) (err error) {
	resized := func() { _ = wire.Send(host, wire.KindSize, t.size()) }
	switch kind {
	case wire.KindFrame:
		_, err = t.out.Write(body)
	case wire.KindAttached:
		err = t.takeOver()
		onResize(resized)
		// The size may have changed before anything listened for that.
		resized()
		go t.forward(host)
	case wire.KindSuspend:
		t.release()
		suspend()
		err = t.takeOver()
		resized()
	}
	return err
}

// forward hangs up on the host when the terminal has gone.
func (t *Terminal) forward(host io.WriteCloser) {
	defer host.Close()
	input := make([]byte, 16<<10)
	for {
		n, err := t.in.Read(input)
		if err != nil || wire.Write(host, wire.KindInput, input[:n]) != nil {
			return
		}
	}
}

func (t *Terminal) takeOver() (err error) {
	t.cooked, err = term.MakeRaw(int(t.in.Fd()))
	if err == nil {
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
