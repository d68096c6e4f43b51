package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"time"

	"perch/core/sys/doctor"
)

// SelfTest tries each ability in the running perch. Only if it is attended may it ask things of the person.
type SelfTest func(ctx context.Context, attended bool) (doctor.Report, error)

// selfTestFrame is empty while the test goes on, which tells a slow test from a perch that has stopped.
type selfTestFrame struct {
	Report *doctor.Report `json:"report,omitempty"`
	Error  string         `json:"error,omitempty"`
}

const (
	heartbeat     = time.Second
	heartbeatWait = 15 * time.Second
)

// ErrNoSelfTest means that the running perch does not know the request.
var ErrNoSelfTest = errors.New("the running perch is older than this one, and has no self-test")

// SelfTest has the running perch test itself. The test ends when ctx does.
func (c *Client) SelfTest(ctx context.Context, attended bool) (doctor.Report, error) {
	defer context.AfterFunc(ctx, c.Close)()
	if err := json.NewEncoder(c.conn).Encode(request{Op: opSelfTest, Attended: attended}); err != nil {
		return doctor.Report{}, err
	}
	for begun := false; ; begun = true {
		_ = c.conn.SetDeadline(time.Now().Add(heartbeatWait))
		var f selfTestFrame
		switch err := c.in.Decode(&f); {
		case ctx.Err() != nil:
			return doctor.Report{}, errors.New("the self-test was interrupted")
		case errors.Is(err, os.ErrDeadlineExceeded):
			return doctor.Report{}, errors.New("the running perch has stopped answering; is it suspended?")
		case err != nil && !begun:
			return doctor.Report{}, ErrNoSelfTest
		case err != nil:
			return doctor.Report{}, errors.New("the running perch ended during the self-test; `perch doctor` says whether it crashed")
		case f.Error != "":
			return doctor.Report{}, errors.New(f.Error)
		case f.Report != nil:
			return *f.Report, nil
		}
	}
}

func (test SelfTest) serve(ctx context.Context, conn net.Conn, attended bool) {
	if test == nil {
		return
	}
	result := make(chan selfTestFrame, 1)
	go func() {
		report, err := test(ctx, attended)
		if err != nil {
			result <- selfTestFrame{Error: err.Error()}
		} else {
			result <- selfTestFrame{Report: &report}
		}
	}()
	send := func(f selfTestFrame) bool {
		_ = conn.SetWriteDeadline(time.Now().Add(patience))
		return json.NewEncoder(conn).Encode(f) == nil
	}
	for send(selfTestFrame{}) {
		select {
		case f := <-result:
			send(f)
			return
		case <-time.After(heartbeat):
		}
	}
}
