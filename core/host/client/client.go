// Package client reaches the host: it runs commands there, and lends it a terminal.
package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"time"

	"perch/core/host/wire"
	"perch/core/sys/run"
	"perch/core/sys/socket"
)

const (
	// ServerCommand is the hidden command of perch that is the host.
	ServerCommand = "mux-host"
	// HostVariable is the socket, the host's pid and the session's number, in a pane.
	HostVariable = "PERCH_HOST"
	// PaneVariable is the pane's id.
	PaneVariable = "PERCH_PANE"

	greetingWait = 5 * time.Second
	startLimit   = 15 * time.Second
)

// ErrNotRunning means that there is no host.
var ErrNotRunning = errors.New("the host is not running; `perch mux new-session` starts it")

// CommandError is the host's own report that a command failed.
type CommandError string

func (e CommandError) Error() string { return string(e) }

// Available says why this system has no host, if it has none.
func Available() error {
	if runtime.GOOS == "windows" {
		return errors.New("perch's own multiplexer is not available on Windows")
	}
	return nil
}

// AddressBeside returns the host's address, given that of the control socket.
func AddressBeside(a socket.Address) socket.Address { return a.Beside("host") }

// Serves returns the socket of a process with these arguments, if it is a host.
func Serves(args []string) (socket string, ok bool) {
	if len(args) != 3 || args[1] != ServerCommand {
		return "", false
	}
	return args[2], true
}

// Conn is a connection to the host. It serves one request.
type Conn struct {
	Host wire.Greeting
	conn net.Conn
	in   *bufio.Reader
}

// Dial connects to the host, or fails with ErrNotRunning.
func Dial(ctx context.Context, address socket.Address) (*Conn, error) {
	conn, err := socket.Dial(address.Socket)
	if err != nil {
		return nil, ErrNotRunning
	}
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	c := &Conn{conn: conn, in: bufio.NewReaderSize(conn, 64<<10)}
	_ = conn.SetDeadline(time.Now().Add(greetingWait))
	err = wire.Receive(c.in, wire.KindGreeting, &c.Host)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errors.New("the host does not answer; is it suspended?")
	case err != nil:
		// It was on its way out.
		err = ErrNotRunning
	case c.Host.Oldest > wire.Version || c.Host.Version < wire.Oldest:
		err = fmt.Errorf("the running host (pid %d) speaks protocol %d and this perch speaks %d; use the perch that started it",
			c.Host.PID, c.Host.Version, wire.Version)
	default:
		return c, conn.SetDeadline(time.Time{})
	}
	c.Close()
	return nil, err
}

// Start is Dial that starts a host when there is none. Self is perch's program, and env the whole of the host's environment.
func Start(ctx context.Context, address socket.Address, runner run.Runner, self string, env map[string]string) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	// A host that finds another on its way out gives up, so a start may have to be repeated.
	started := make(chan error, 1)
	started <- nil
	for {
		if c, err := Dial(ctx, address); !errors.Is(err, ErrNotRunning) {
			return c, err
		}
		select {
		case err := <-started:
			if err != nil {
				return nil, fmt.Errorf("cannot start the host: %w", err)
			}
			server := run.Command{Argv: []string{self, ServerCommand, address.Socket}, Name: ServerCommand, Dir: "/", Outlives: true}
			go func() { started <- runner.Start(server.WithOnly(env)) }()
		case <-ctx.Done():
			return nil, fmt.Errorf("the host did not start: %w", ctx.Err())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Close ends the connection.
func (c *Conn) Close() { _ = c.conn.Close() }

// Run runs commands, and closes the connection unless that would set off the request's Finally. Terminal is nil for a caller that has none to lend.
func (c *Conn) Run(ctx context.Context, r wire.Request, out io.Writer, terminal *Terminal) error {
	if len(r.Finally) == 0 {
		defer c.Close()
	}
	defer context.AfterFunc(ctx, c.Close)()
	r.PID = os.Getpid()
	r.Version = min(wire.Version, c.Host.Version)
	if terminal != nil {
		r.Size = terminal.size()
		defer terminal.release()
	}
	err := wire.Send(c.conn, wire.KindRequest, r)
	for err == nil {
		kind, body, lost := wire.Read(c.in)
		switch {
		case lost != nil && ctx.Err() != nil:
			return fmt.Errorf("gave up on the host: %w", ctx.Err())
		case lost != nil:
			return errors.New("the connection to the host was lost")
		case kind == wire.KindPrinted:
			_, err = out.Write(body)
		case kind == wire.KindExit:
			return finish(body, out, terminal)
		case terminal != nil:
			err = terminal.handle(kind, body, c.conn)
		}
	}
	return err
}

func finish(body []byte, out io.Writer, terminal *Terminal) error {
	var exit wire.Exit
	if err := json.Unmarshal(body, &exit); err != nil {
		return err
	}
	if exit.Note != "" && terminal != nil {
		terminal.release()
		fmt.Fprintf(out, "[%s]\n", exit.Note)
	}
	if exit.Error != "" {
		return CommandError(exit.Error)
	}
	return nil
}
