package control

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"time"

	"perch/core/agent"
	"perch/core/sys/socket"
)

const (
	requestLimit = 4096
	// patience is how long a client may take to ask, or to read one snapshot.
	patience = 30 * time.Second
)

// Service is what the socket offers.
type Service struct {
	Version   string
	Tray      bool
	Subscribe func(context.Context) <-chan agent.Snapshot
	Quit      func()
}

// Serve answers clients until the listener is closed.
func Serve(ctx context.Context, listener *socket.Listener, service Service) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go answer(ctx, conn, service)
	}
}

func answer(ctx context.Context, conn *net.UnixConn, service Service) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	out := json.NewEncoder(conn)
	var asked request
	if out.Encode(Instance{PID: os.Getpid(), Version: service.Version, Tray: service.Tray}) != nil ||
		json.NewDecoder(io.LimitReader(conn, requestLimit)).Decode(&asked) != nil {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	switch asked.Op {
	case opQuit:
		service.Quit()
	case opWatch:
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = io.CopyN(io.Discard, conn, requestLimit)
			cancel()
		}()
		stream(ctx, conn, service.Subscribe(ctx))
	}
}

func stream(ctx context.Context, conn net.Conn, snapshots <-chan agent.Snapshot) {
	out := json.NewEncoder(conn)
	for {
		select {
		case <-ctx.Done():
			return
		case snapshot := <-snapshots:
			_ = conn.SetWriteDeadline(time.Now().Add(patience))
			if out.Encode(frameOf(snapshot)) != nil {
				return
			}
		}
	}
}
