package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"perch/core/agent"
	"perch/core/sys/socket"
)

const (
	// greetingWait is short, since a command can do without a perch that is suspended.
	greetingWait = 2 * time.Second
	// firstFrameWait covers a perch that has only just started.
	firstFrameWait = 5 * time.Second
)

// ErrNotRunning means that nothing listens on the socket.
var ErrNotRunning = errors.New("perch is not running")

// Client is a connection to the running perch. It serves one request.
type Client struct {
	Instance
	conn *net.UnixConn
	in   *json.Decoder
}

// Dial connects to the running perch, or fails with ErrNotRunning.
func Dial(address socket.Address) (*Client, error) {
	conn, err := socket.Dial(address.Socket)
	if err != nil {
		if conn, err = socket.Dial(address.Landmark); err != nil {
			return nil, ErrNotRunning
		}
	}
	c := &Client{conn: conn, in: json.NewDecoder(conn)}
	_ = conn.SetDeadline(time.Now().Add(greetingWait))
	if err := c.in.Decode(&c.Instance); err != nil {
		c.Close()
		return nil, fmt.Errorf("the running perch does not answer; is it suspended? (%w)", err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() { _ = c.conn.Close() }

// Quit asks the running perch to exit. It does not wait for that.
func (c *Client) Quit() error { return json.NewEncoder(c.conn).Encode(request{Op: opQuit}) }

// Watch passes on snapshots until ctx or the connection ends.
func (c *Client) Watch(ctx context.Context, each func(agent.Snapshot)) error {
	defer context.AfterFunc(ctx, c.Close)()
	_ = c.conn.SetDeadline(time.Now().Add(firstFrameWait))
	if err := json.NewEncoder(c.conn).Encode(request{Op: opWatch}); err != nil {
		return err
	}
	for {
		var f frame
		if err := c.in.Decode(&f); err != nil {
			return err
		}
		_ = c.conn.SetDeadline(time.Time{})
		each(f.snapshot())
	}
}
