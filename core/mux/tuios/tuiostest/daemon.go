package tuiostest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The stand-in's own verbs, for what the real program does over a binary protocol.
const (
	verbNew  = "x-new"
	verbShow = "x-show"
)

type daemon struct {
	generation Generation
	mu         sync.Mutex
	sessions   []*session
	clients    []*client
}

type client struct {
	pid     int
	session *session
	// only is the window of a pane-view, which is no client of its session.
	only *window
	// hostFocus is what its terminal last reported.
	hostFocus string
}

func (c *client) id() string { return "client-" + strconv.Itoa(c.pid) }

// shown is the window that hides the others, since all have the same place and size.
func (c *client) shown() *window {
	if c.only != nil {
		return c.only
	}
	for _, w := range c.session.windows {
		if !w.minimized {
			return w
		}
	}
	return nil
}

// window is the one that takes its keys.
func (c *client) window() *window {
	if c.only != nil {
		return c.only
	}
	return c.session.focused
}

func serve(g Generation) error {
	socket := Socket()
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return err
	}
	_ = os.Remove(socket) // left by a daemon that was killed
	if err := os.WriteFile(socket+".pid", []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	for d := (&daemon{generation: g}); err == nil; {
		var conn net.Conn
		conn, err = listener.Accept()
		if err == nil {
			go d.converse(conn)
		}
	}
	return err
}

func (d *daemon) converse(conn net.Conn) {
	defer conn.Close()
	for in := bufio.NewReader(conn); ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		r, result, refusal := d.answer(line, peerOf(conn))
		if refusal != nil {
			_ = json.NewEncoder(conn).Encode(Params{"id": 1, "error": refusal})
			continue
		}
		_ = json.NewEncoder(conn).Encode(Params{"id": 1, "result": result})
		if r.Verb == verbShow {
			d.host(&client{pid: r.Params.PID, session: r.session, only: r.window, hostFocus: "unknown"}, in, conn)
			return
		}
	}
}

// host passes a client's keys to its window until it leaves.
func (d *daemon) host(c *client, keys io.Reader, screen io.Writer) {
	d.locked(func() { d.clients = append(d.clients, c) })
	defer d.locked(func() { d.clients = slices.DeleteFunc(d.clients, func(other *client) bool { return other == c }) })
	go d.draw(c, screen)
	for buf := make([]byte, 4096); ; {
		n, err := keys.Read(buf)
		if err != nil {
			return
		}
		d.locked(func() {
			switch typed := buf[:n]; {
			case bytes.Equal(typed, []byte("\x1b[I")):
				c.hostFocus = "focused"
			case bytes.Equal(typed, []byte("\x1b[O")):
				c.hostFocus = "unfocused"
			case c.window() != nil:
				_, _ = c.window().pty.Write(typed)
			}
		})
	}
}

func (d *daemon) draw(c *client, screen io.Writer) {
	for last, attached := "", true; attached; time.Sleep(50 * time.Millisecond) {
		frame := ""
		d.locked(func() {
			attached = slices.Contains(d.clients, c)
			if w := c.shown(); w != nil {
				frame = w.screen.Styled()
			}
		})
		if frame != last {
			fmt.Fprint(screen, "\x1b[H\x1b[2J", strings.ReplaceAll(strings.TrimSuffix(frame, "\n"), "\n", "\r\n"))
			last = frame
		}
	}
}

func (d *daemon) locked(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
}

// clientsOf leaves out viewers. A nil session stands for all.
func (d *daemon) clientsOf(s *session) []*client {
	return slices.DeleteFunc(slices.Clone(d.clients), func(c *client) bool { return c.only != nil || s != nil && c.session != s })
}
