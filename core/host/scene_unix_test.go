//go:build unix

package host

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	hostclient "perch/core/host/client"
	"perch/core/host/wire"
	"perch/core/sys/proc"
	"perch/core/sys/socket"
)

// noProcesses is a table with nothing in it.
type noProcesses struct{ proc.Table }

func (noProcesses) Get(int) (proc.Process, error) { return proc.Process{}, proc.ErrGone }

type running struct {
	*host
	t *testing.T
}

func privateAddress(t *testing.T) socket.Address {
	// A test's own folder can be too long for a socket.
	dir, err := os.MkdirTemp("/tmp", "host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return socket.Address{Socket: filepath.Join(dir, "s"), Landmark: filepath.Join(dir, "s")}
}

// start returns a host with the session a, of two panes that run cat.
func start(t *testing.T) running {
	home := t.TempDir()
	h := running{newHost(Config{
		Address: privateAddress(t), Table: noProcesses{}, Home: home, Settings: filepath.Join(home, "mplex.toml"), Environ: []string{"PATH=/usr/bin:/bin"},
	}), t}
	if err := h.listen(); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- h.serve(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	h.must("set -g default-command cat ; new -d -s a ; splitw")
	return h
}

func (h running) do(args ...string) (string, error) {
	conn, err := hostclient.Dial(h.t.Context(), h.Address)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = conn.Run(h.t.Context(), wire.Request{Args: args}, &out, nil)
	return strings.TrimSpace(out.String()), err
}

func (h running) must(line string) string {
	h.t.Helper()
	out, err := h.do(strings.Fields(line)...)
	if err != nil {
		h.t.Fatalf("%s: %v", line, err)
	}
	return out
}

func (h running) await(line, want string) {
	h.t.Helper()
	var got string
	var err error
	if !eventually(func() bool {
		got, err = h.do(strings.Fields(line)...)
		return err == nil && got == want
	}) {
		h.t.Fatalf("%s gives %q and %v, not %q", line, got, err, want)
	}
}

// eventually waits for a condition, and reports whether it came.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (h running) request(r wire.Request) net.Conn {
	conn, err := socket.Dial(h.Address.Socket)
	if err == nil {
		err = wire.Send(conn, wire.KindRequest, r)
	}
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (h running) attach(tty string) net.Conn {
	return h.request(wire.Request{Version: wire.Version, Args: []string{"attach"}, TTY: tty, Size: wire.Size{Columns: 80, Rows: 24}})
}
