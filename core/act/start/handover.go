package start

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"time"

	"perch/core/sys/run"
)

// A multiplexer gives a pane its server's environment, and takes anything else only on a command line. So a new pane
// runs perch, which fetches the program and its variables over a private socket, and then becomes that program.

// PaneCommand is the hidden command that a new pane runs, with the socket as its argument. It calls Become.
const PaneCommand = "pane-start"

const (
	handoverLimit = 30 * time.Second
	// longestTemp leaves room under the systems' limit on a socket's path.
	longestTemp = 70
)

// program is what a pane becomes. Its text travels as bytes, since a value or a path need not be UTF-8.
type program struct {
	Dir  []byte
	Argv [][]byte
	Env  [][]byte
	// Keep names the variables that come from the pane.
	Keep []string
}

func programOf(dir string, argv []string, env map[string]string, keep []string) program {
	p := program{Dir: []byte(dir), Keep: keep}
	for _, arg := range argv {
		p.Argv = append(p.Argv, []byte(arg))
	}
	for name, value := range env {
		p.Env = append(p.Env, []byte(name+"="+value))
	}
	return p
}

func texts(raw [][]byte) []string {
	all := make([]string, len(raw))
	for i, b := range raw {
		all[i] = string(b)
	}
	return all
}

// handover is the launcher's end.
type handover struct {
	dir      string
	listener *net.UnixListener
}

func newHandover() (*handover, error) {
	temp := os.TempDir()
	if len(temp) > longestTemp || !filepath.IsAbs(temp) {
		temp = "/tmp"
	}
	dir, err := os.MkdirTemp(temp, "perch-new-")
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "s")})
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &handover{dir: dir, listener: listener}, nil
}

// close also ends a pane that has not been served.
func (h *handover) close() {
	_ = h.listener.Close()
	_ = os.RemoveAll(h.dir)
}

func (h *handover) argv(self string) []string {
	return []string{self, PaneCommand, h.listener.Addr().String()}
}

// serve waits for the pane, asks arrived what that process is to become, and returns once the program runs.
func (h *handover) serve(ctx context.Context, arrived func(pid int) (program, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, handoverLimit, errors.New("the new pane did not start; its multiplexer may be unable to run perch"))
	defer cancel()
	context.AfterFunc(ctx, func() { _ = h.listener.Close() })
	conn, err := h.listener.Accept()
	if err != nil {
		return context.Cause(ctx)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(handoverLimit))
	from := json.NewDecoder(conn)
	var pid int
	if err := from.Decode(&pid); err != nil {
		return fmt.Errorf("the new pane closed at once: %w", err)
	}
	p, err := arrived(pid)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(conn).Encode(p); err != nil {
		return fmt.Errorf("the new pane closed at once: %w", err)
	}
	// The socket closes by itself when the pane's process becomes the program.
	var failure string
	if err := from.Decode(&failure); !errors.Is(err, io.EOF) {
		return errors.Join(err, errors.New(failure))
	}
	return nil
}

// Become is the pane's end. It returns only on failure.
func Become(socket string, become func(run.Command) error) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return errors.New("the launch was called off")
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * handoverLimit))
	var p program
	if json.NewEncoder(conn).Encode(os.Getpid()) != nil || json.NewDecoder(conn).Decode(&p) != nil || len(p.Argv) == 0 {
		return errors.New("the launch was called off")
	}
	env := Variables(os.Environ())
	maps.DeleteFunc(env, func(name, _ string) bool { return !run.Matches(p.Keep, name) })
	maps.Copy(env, Variables(texts(p.Env)))
	err = become(run.Command{Argv: texts(p.Argv), Dir: string(p.Dir)}.WithOnly(env))
	if err != nil {
		_ = json.NewEncoder(conn).Encode(err.Error())
	}
	return err
}
