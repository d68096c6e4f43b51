package desktop

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// sway speaks i3's IPC protocol on sway's socket.
type sway struct{ socket string }

var (
	_ Backend      = sway{}
	_ fmt.Stringer = sway{}
)

func (sway) String() string { return "sway's socket" }

const (
	swayMagic   = "i3-ipc"
	swayCommand = 0
	swayGetTree = 4
)

// swaySocket also finds the socket for a process that lacks SWAYSOCK, if there is only one.
func swaySocket(s Session) string {
	if _, err := os.Stat(s["SWAYSOCK"]); err == nil {
		return s["SWAYSOCK"]
	}
	if sockets, _ := filepath.Glob(filepath.Join(s.runtimeDir(), "sway-ipc.*.sock")); len(sockets) == 1 {
		return sockets[0]
	}
	return ""
}

func askSway[Reply any](ctx context.Context, socket string, kind uint32, payload string) (reply Reply, err error) {
	conn, err := dial(ctx, socket)
	if err != nil {
		return reply, fmt.Errorf("cannot reach sway: %w", err)
	}
	defer conn.Close()

	header := binary.NativeEndian.AppendUint32([]byte(swayMagic), uint32(len(payload))) //nolint:gosec // a short command
	header = binary.NativeEndian.AppendUint32(header, kind)
	_, err = conn.Write(append(header, payload...))
	if err == nil {
		_, err = io.ReadFull(conn, header)
	}
	if err == nil {
		err = json.NewDecoder(io.LimitReader(conn, replyLimit)).Decode(&reply)
	}
	if err != nil {
		return reply, fmt.Errorf("sway did not answer: %w", err)
	}
	return reply, nil
}

type swayNode struct {
	ID       int64      `json:"id"`
	PID      int        `json:"pid"`
	Name     string     `json:"name"`
	Focused  bool       `json:"focused"`
	Tiled    []swayNode `json:"nodes"`
	Floating []swayNode `json:"floating_nodes"`
}

func (n swayNode) windows() []Window {
	if n.PID > 0 {
		return []Window{{ID: strconv.FormatInt(n.ID, 10), PID: n.PID, Title: n.Name, Active: n.Focused}}
	}
	var windows []Window
	for _, child := range slices.Concat(n.Tiled, n.Floating) {
		windows = append(windows, child.windows()...)
	}
	return windows
}

func (s sway) Windows(ctx context.Context) ([]Window, error) {
	tree, err := askSway[swayNode](ctx, s.socket, swayGetTree, "")
	return tree.windows(), err
}

func (s sway) Raise(ctx context.Context, w Window) error {
	results, err := askSway[[]struct {
		Success bool   `json:"success"`
		Error   string `json:"error"`
	}](ctx, s.socket, swayCommand, "[con_id="+w.ID+"] focus")
	for _, result := range results {
		if !result.Success {
			return errors.New("sway: " + result.Error)
		}
	}
	return err
}
