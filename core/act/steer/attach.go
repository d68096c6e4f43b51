package steer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/term/grid"
)

const (
	// attachWait allows for the start of a large program on a busy machine.
	attachWait = 15 * time.Second
	hangUpWait = 2 * time.Second
)

// attach opens a background job on a terminal of its own size, since the job keeps its last client's.
func (w *writer) attach(ctx context.Context) error {
	worker, err := proc.Find(w.Table, w.ref())
	if err != nil {
		return agent.ErrEnded
	}
	columns, rows, err := proc.TerminalSize(worker.TTY)
	if err != nil {
		return fmt.Errorf("the size of the job's screen is unknown: %w", err)
	}
	command := w.program.Jobs.Attach(w.agent)
	command.Env = append(command.Env, "TERM=xterm-256color")
	command.Unset = slices.Concat(command.Unset, w.Muxes.Variables().Markers, []string{"NO_COLOR", "TERM_PROGRAM"})
	life, end := context.WithCancel(ctx)
	client, err := w.Runner.Prepare(life, command)
	if err != nil {
		end()
		return err
	}
	// The client goes as when its window is closed, which takes no key.
	client.Cancel = func() error { return client.Process.Signal(syscall.SIGHUP) }
	client.WaitDelay = hangUpWait
	master, err := pty.StartWithSize(client, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
	if err != nil {
		end()
		return fmt.Errorf("cannot attach to the job: %w", err)
	}
	t := &attached{master: master, hangUp: end, screen: grid.New(columns, rows), ended: make(chan struct{})}
	go func() {
		_, _ = io.Copy(t, master)
		close(t.ended)
	}()
	w.terminal = t
	w.detach = func() {
		end()
		_ = client.Wait()
		_ = master.Close()
	}
	_, _, err = w.await(ctx, attachWait, known)
	return err
}

// attached is a terminal that only perch sees.
type attached struct {
	master *os.File
	hangUp func()
	ended  chan struct{}

	mu     sync.Mutex
	screen *grid.Grid
}

var _ mux.Typist = (*attached)(nil)

func (t *attached) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Write(output)
}

func (t *attached) Look(context.Context) (mux.Screen, error) {
	select {
	case <-t.ended:
		return mux.Screen{}, errors.New("the job closed the connection")
	default:
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	column, row := t.screen.Cursor()
	return mux.Screen{Capture: t.screen.Styled(), Cursor: &mux.Cursor{Column: column, Row: row}}, nil
}

func (t *attached) Type(_ context.Context, input string) error {
	// A client that reads nothing would hold the write, and the lock, for ever.
	defer time.AfterFunc(effectWait, t.hangUp).Stop()
	_, err := io.WriteString(t.master, input)
	return err
}
