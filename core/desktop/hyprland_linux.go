package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"perch/core/sys/text"
)

// hyprland speaks what hyprctl does: one request a connection.
type hyprland struct{ socket string }

var (
	_ Backend      = hyprland{}
	_ fmt.Stringer = hyprland{}
)

func (hyprland) String() string { return "Hyprland's socket" }

func hyprlandOf(s Session) hyprland {
	instance := filepath.Join("hypr", s["HYPRLAND_INSTANCE_SIGNATURE"], ".socket.sock")
	socket := filepath.Join(s.runtimeDir(), instance)
	if _, err := os.Stat(socket); err != nil {
		socket = filepath.Join("/tmp", instance) // before Hyprland 0.40
	}
	return hyprland{socket}
}

func (h hyprland) ask(ctx context.Context, request string) (string, error) {
	conn, err := dial(ctx, h.socket)
	if err != nil {
		return "", fmt.Errorf("cannot reach Hyprland: %w", err)
	}
	defer conn.Close()
	var reply []byte
	_, err = io.WriteString(conn, request)
	if err == nil {
		reply, err = io.ReadAll(io.LimitReader(conn, replyLimit))
	}
	if err != nil {
		return "", fmt.Errorf("no answer from Hyprland: %w", err)
	}
	return strings.TrimSpace(string(reply)), nil
}

func askHyprland[Reply any](ctx context.Context, h hyprland, request string) (reply Reply, err error) {
	answer, err := h.ask(ctx, "j/"+request)
	if err == nil && json.Unmarshal([]byte(answer), &reply) != nil {
		err = hyprlandSaid(answer)
	}
	return reply, err
}

func hyprlandSaid(answer string) error {
	return errors.New("Hyprland: " + text.Cut(text.FirstLine(answer), 200))
}

type hyprlandClient struct {
	Address string `json:"address"`
	PID     int    `json:"pid"`
	Title   string `json:"title"`
	Mapped  bool   `json:"mapped"`
}

func (h hyprland) Windows(ctx context.Context) ([]Window, error) {
	clients, err := askHyprland[[]hyprlandClient](ctx, h, "clients")
	if err != nil {
		return nil, err
	}
	active, err := askHyprland[hyprlandClient](ctx, h, "activewindow")
	if err != nil {
		return nil, err
	}
	var windows []Window
	for _, c := range clients {
		if c.Mapped {
			windows = append(windows, Window{ID: c.Address, PID: c.PID, Title: c.Title, Active: c.Address == active.Address})
		}
	}
	return windows, nil
}

// Raise tries both spellings: with a Lua config, since Hyprland 0.55, a dispatcher is a Lua expression.
func (h hyprland) Raise(ctx context.Context, w Window) error {
	refusal, err := h.ask(ctx, "/dispatch focuswindow address:"+w.ID)
	if err != nil || refusal == "ok" {
		return err
	}
	answer, err := h.ask(ctx, `/dispatch hl.dsp.focus({ window = "address:`+w.ID+`" })`)
	if err != nil || answer == "ok" {
		return err
	}
	return hyprlandSaid(refusal)
}

func (h hyprland) locked(ctx context.Context) bool {
	state, _ := askHyprland[struct {
		Locked bool `json:"locked"`
	}](ctx, h, "locked")
	return state.Locked
}
