package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"perch/core/agent"
	"perch/core/api/control"
	"perch/core/sys/socket"
)

const silenceLimit = 2 * time.Second

// claim opens the socket, after stopping an older perch that holds it. It returns no server, and
// says so, if one of this version or a later one does.
func (a *app) claim(self control.Instance) (*socket.Listener, error) {
	var client *control.Client
	// A holder that does not answer may be starting, quitting, or the half-started child of one that was killed.
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		server, err := socket.Listen(a.address)
		if !errors.Is(err, socket.ErrTaken) {
			return server, err
		}
		if client, err = control.Dial(a.address); err == nil {
			break
		}
		// One that stays silent is suspended, and is left alone.
		if time.Since(began) >= silenceLimit {
			fmt.Fprintln(a.out, alreadyRunning)
			return nil, nil
		}
	}
	defer client.Close()
	switch {
	// A daemon in a tray's place would take the icon away.
	case client.OlderThan(self.Version) && (self.Tray || !client.Tray):
		return a.takeOver(client)
	case self.Tray && !client.Tray:
		fmt.Fprintln(a.out, "perch is already running as a daemon, which has no tray. To get one, run `perch quit` and then `perch`.")
	default:
		fmt.Fprintln(a.out, alreadyRunning)
	}
	return nil, nil
}

const alreadyRunning = "perch is already running. `perch ls` lists its agents, and `perch quit` stops it."

func (a *app) takeOver(older *control.Client) (*socket.Listener, error) {
	if older.Tray {
		a.told = a.lastList()
	}
	if err := a.stop(older); err != nil {
		return nil, err
	}
	server, err := socket.Listen(a.address)
	if errors.Is(err, socket.ErrTaken) {
		fmt.Fprintln(a.out, alreadyRunning)
		return nil, nil
	}
	if err == nil {
		fmt.Fprintf(a.out, "perch %s has taken over from %s.\n", version(), older.Version)
	}
	return server, err
}

// lastList returns the running perch's list, or an empty one.
func (a *app) lastList() (list agent.Snapshot) {
	client, err := control.Dial(a.address)
	if err != nil {
		return list
	}
	defer client.Close()
	ctx, cancel := context.WithCancel(a.ctx)
	defer cancel()
	_ = client.Watch(ctx, func(s agent.Snapshot) {
		list = s
		cancel()
	})
	return list
}
