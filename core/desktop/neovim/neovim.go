// Package neovim selects the buffer that holds a terminal, through Neovim's own socket. It sends no keys.
// A buffer is no place of its own: an agent in one is listed under the pane or the terminal of the editor.
package neovim

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// callTimeout is all spent on a Neovim that waits for Enter after a message, since it then answers nothing.
const callTimeout = 2 * time.Second

var (
	//go:embed buffer.lua
	bufferScript string
	//go:embed back.lua
	backScript string
)

// The buffer script's answers.
const (
	hasKeyboard byte = iota
	noSuchBuffer
	notCurrent
	covered
	notInTerminalMode
)

// Buffer is a terminal buffer.
type Buffer struct {
	Editor proc.Process
	Socket string
	// Left and Reached are the ids of the window that Select first found current, and of the one that it ended in. They are zero until it has an answer.
	Left, Reached int
	// first is the pid of the terminal's first process.
	first int
}

// Is reports whether a process is Neovim.
func Is(p proc.Process) bool { return proc.BareName(p.Name) == "nvim" }

// BufferOf returns the buffer whose terminal a process is on, or nil. It asks Neovim nothing.
func BufferOf(t proc.Table, inside proc.Process) *Buffer {
	holder, held := proc.Holder(t, inside)
	if !held || !Is(holder) {
		return nil
	}
	env, _ := t.Env(inside.PID, "NVIM")
	socket := env["NVIM"]
	if socket == "" {
		return nil
	}
	return &Buffer{Editor: holder, Socket: socket, first: inside.Session}
}

// Shown reports proof that the buffer is the current one, with nothing over it. It changes nothing.
func (b *Buffer) Shown(ctx context.Context) bool {
	answer, err := b.ask(ctx, false)
	return err == nil && (answer == hasKeyboard || answer == notInTerminalMode)
}

// Select goes to the buffer's window, or opens a tab on it, and enters terminal mode. It answers as mux.Confirm does.
// A change of mode takes effect only after the answer, so it has to be called again while it misses.
func (b *Buffer) Select(ctx context.Context) error {
	answer, err := b.ask(ctx, true)
	switch {
	case err != nil:
		return fmt.Errorf("its Neovim did not select its buffer: %w", err)
	case answer == hasKeyboard:
		return nil
	case answer == noSuchBuffer:
		return errors.New("its Neovim lists no buffer for it")
	case answer == covered:
		return agent.Miss("a floating window of Neovim's covers its buffer")
	}
	return agent.Miss("Neovim did not give its buffer the keyboard")
}

func (b *Buffer) ask(ctx context.Context, selecting bool) (answer byte, err error) {
	reply, err := run(ctx, b.Socket, bufferScript, b.first, selecting)
	if err != nil {
		return 0, err
	}
	var before, after int
	_, err = fmt.Sscan(reply, &answer, &before, &after)
	if selecting {
		b.Left = cmp.Or(b.Left, before)
		b.Reached = after
	}
	return answer, err
}

// Return goes back to a window that Select has left.
func Return(ctx context.Context, socket string, window int) error {
	reply, err := run(ctx, socket, backScript, window, false)
	switch {
	case err != nil:
		return fmt.Errorf("its Neovim did not change windows: %w", err)
	case reply == "closed":
		return errors.New("the window in Neovim has closed")
	}
	return nil
}

// run runs a script that returns fewer than 32 bytes of text. One request of one shape needs no MessagePack library.
func run(ctx context.Context, socket, script string, number int, flag bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	// [request, id 1, "nvim_exec_lua", [script, [number, flag]]]
	request := []byte("\x94\x00\x01\xadnvim_exec_lua\x92\xdb")
	request = binary.BigEndian.AppendUint32(request, uint32(len(script))) //nolint:gosec // a few lines
	request = append(request, script+"\x92\xce"...)
	request = binary.BigEndian.AppendUint32(request, uint32(number)) //nolint:gosec // a pid or a window's id
	request = append(request, map[bool]byte{false: 0xc2, true: 0xc3}[flag])
	if _, err := conn.Write(request); err != nil {
		return "", err
	}

	// [response, id 1, no error, text]
	reply := make([]byte, 5)
	if _, err := io.ReadFull(conn, reply); err != nil {
		return "", errors.New("it does not answer")
	}
	if !bytes.HasPrefix(reply, []byte("\x94\x01\x01\xc0")) {
		return "", errors.New("it reported an error")
	}
	const lengthBits = 0x1f
	text := make([]byte, reply[4]&lengthBits)
	_, err = io.ReadFull(conn, text)
	return string(text), err
}
