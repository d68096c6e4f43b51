package host

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"time"

	"perch/core/host/script"
	"perch/core/host/wire"
)

const (
	// clientTimeout is how long a client may take to ask, and to read the last that it is sent.
	clientTimeout = 30 * time.Second
	// frameGap is the least time between two frames that no key asked for.
	frameGap = 10 * time.Millisecond
)

// message waits to be sent.
type message struct {
	kind wire.Kind
	body []byte
}

// serveConn serves one connection to its end.
func (h *host) serveConn(conn net.Conn) {
	defer conn.Close()
	var open bool
	h.locked("a client", func() {
		h.connections++
		open = h.listener != nil
	})
	defer h.locked("a client", func() {
		h.connections--
		h.exitIfEmpty()
	})
	if !open {
		return
	}
	_ = conn.SetDeadline(time.Now().Add(clientTimeout))
	in := bufio.NewReader(conn)
	var r wire.Request
	err := wire.Send(conn, wire.KindGreeting, wire.Greeting{Version: wire.Version, Oldest: wire.Oldest, PID: os.Getpid()})
	if err == nil {
		err = wire.Receive(in, wire.KindRequest, &r)
	}
	if err != nil {
		logUnlessHungUp("a client of the host made no request", err)
		return
	}
	if r.Version < wire.Oldest || r.Version > wire.Version {
		slog.Warn("the host refused a client's protocol", "client", r.PID, "protocol", r.Version)
		_ = wire.Send(conn, wire.KindExit, wire.Exit{Error: fmt.Sprintf("the host speaks protocols %d to %d, not %d", wire.Oldest, wire.Version, r.Version)})
		return
	}
	_ = conn.SetDeadline(time.Time{})
	c := h.newClient(conn, r)
	left := make(chan struct{})
	go func() {
		defer close(left)
		c.receive(in, r)
	}()
	c.send()
	if len(r.Finally) > 0 {
		<-left
		h.locked("a request", func() {
			run := &cmdContext{host: h, client: c, request: r}
			run.logUnseen(run.run(script.FromArgs(r.Finally)))
		})
	}
}

// receive runs the request, and then takes the client's input for as long as it is there.
func (c *client) receive(in *bufio.Reader, r wire.Request) {
	ok := c.host.locked("a request", func() { c.runRequest(r) })
	for ok {
		kind, body, err := wire.Read(in)
		if err != nil {
			logUnlessHungUp("the host cannot read from a client", err, "client", c.pid)
			break
		}
		ok = c.host.locked("a client", func() { c.handleMessage(kind, body) })
	}
	c.drop()
}

func (c *client) handleMessage(kind wire.Kind, body []byte) {
	var size wire.Size
	switch {
	case !c.attached():
	case kind == wire.KindInput:
		c.input(body)
	case kind == wire.KindSize && json.Unmarshal(body, &size) == nil:
		c.size = bounded(size)
		c.repaint()
		c.host.applyChanges()
	}
}

// drop ends a client that has gone or has failed.
func (c *client) drop() {
	c.host.locked("a client", func() {
		c.host.detach(c, "lost")
		c.host.applyChanges()
	})
}

func (c *client) runRequest(r wire.Request) {
	run := &cmdContext{host: c.host, client: c, request: r, here: c.inside()}
	lines := script.FromArgs(r.Args)
	if len(lines) == 0 {
		lines = []script.Line{{"new-session"}}
	}
	err := run.run(lines)
	if c.attached() {
		run.showResult(err)
		return
	}
	for part := range slices.Chunk(run.out.Bytes(), 1<<20) {
		c.post(wire.KindPrinted, part)
	}
	var exit wire.Exit
	if err != nil {
		exit.Error = cmp.Or(err.Error(), "failed")
	}
	c.finish(exit)
}

// showResult shows what commands printed, and how they failed, to a caller that is attached.
func (c *cmdContext) showResult(err error) {
	switch {
	case !c.client.attached():
		c.logUnseen(err)
	case err != nil:
		c.client.showNotice(err.Error())
	case c.out.Len() > 0 && c.client.solo == nil:
		c.client.pane().view(c.out.Bytes())
	}
	c.applyChanges()
}

// logUnseen records the failure of a command whose caller has gone.
func (c *cmdContext) logUnseen(err error) {
	if err != nil {
		c.addMessage(err.Error())
		slog.Warn("a command of the host failed; `perch mux show-messages` says why", "command", c.Name)
	}
}

func (c *client) post(kind wire.Kind, body []byte) {
	if !c.finished {
		c.outbox = append(c.outbox, message{kind, body})
		c.wake()
	}
}

// finish posts the last message, and bounds the wait for a client that has stopped reading.
func (c *client) finish(exit wire.Exit) {
	body, _ := json.Marshal(exit)
	c.post(wire.KindExit, body)
	if !c.finished && exit.Note != "" {
		_ = c.conn.SetWriteDeadline(time.Now().Add(clientTimeout))
	}
	c.finished = true
}

func (c *client) wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// send is the only writer to a client. A frame is made when the last has been taken, so one that stops reading holds up
// nothing and has nothing pile up.
func (c *client) send() {
	defer c.drop()
	for range c.woken {
		var batch []message
		var finished, echoing bool
		ok := c.host.locked("a client", func() {
			finished = c.finished
			echoing = c.echoes > 0
			batch = c.takeMessages()
		})
		for _, m := range batch {
			if err := wire.Write(c.conn, m.kind, m.body); err != nil {
				logUnlessHungUp("the host cannot write to a client", err, "client", c.pid)
				return
			}
		}
		if finished || !ok {
			return
		}
		if !echoing && len(batch) > 0 {
			c.waitBetweenFrames()
		}
	}
}

// takeMessages empties the outbox, and adds a frame if the terminal is out of date.
func (c *client) takeMessages() []message {
	batch := c.outbox
	c.outbox = nil
	if !c.attached() {
		return batch
	}
	if update := c.nextFrame(); len(update) > 0 {
		batch = append(batch, message{wire.KindFrame, update})
		c.echoes = max(c.echoes-1, 0)
	}
	return batch
}

// waitBetweenFrames lets output gather between frames. A key cuts it short.
func (c *client) waitBetweenFrames() {
	select {
	case <-time.After(frameGap):
	case <-c.typed:
	}
}
