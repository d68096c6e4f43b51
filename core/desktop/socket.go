package desktop

import (
	"cmp"
	"context"
	"net"
	"os"
	"strconv"
	"time"
)

// replyLimit is far above the longest list of windows.
const replyLimit = 16 << 20

// dial returns a connection for one exchange, with its deadline set.
func dial(ctx context.Context, socket string) (net.Conn, error) {
	deadline := time.Now().Add(callTimeout)
	if sooner, ok := ctx.Deadline(); ok && sooner.Before(deadline) {
		deadline = sooner
	}
	conn, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(deadline) // fails only on a closed connection
	return conn, nil
}

func (s Session) runtimeDir() string {
	return cmp.Or(s["XDG_RUNTIME_DIR"], "/run/user/"+strconv.Itoa(os.Getuid()))
}

// await polls for what another program does in its own time, and reports whether it came.
func await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 40*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}
