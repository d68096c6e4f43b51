package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strconv"

	"perch/core/sys/run"
)

// weztermTab is a WezTerm pane. Its socket's protocol changes with each release, so `wezterm cli` speaks it.
type weztermTab struct {
	runner              run.Runner
	program, socket, id string
}

// weztermProgram prefers the command that was installed with the running emulator.
func (s *Survey) weztermProgram(h Emulator) string {
	if gui, err := s.Procs.Exe(h.App.PID); err == nil && filepath.IsAbs(gui) {
		if path, err := s.Runner.Look(filepath.Join(filepath.Dir(gui), "wezterm")); err == nil {
			return path
		}
	}
	return "wezterm"
}

func (w weztermTab) identity() tabIdentity { return tabIdentity{id: w.id, group: w.socket} }

func (w weztermTab) cli(ctx context.Context, args ...string) ([]byte, error) {
	return w.runner.Output(ctx, run.Command{
		Argv:    append([]string{w.program, "cli", "--no-auto-start"}, args...),
		Env:     []string{"WEZTERM_UNIX_SOCKET=" + w.socket},
		Timeout: callTimeout,
	})
}

func (w weztermTab) choose(ctx context.Context) error {
	_, err := w.cli(ctx, "activate-pane", "--pane-id", w.id)
	return err
}

func (w weztermTab) front(ctx context.Context) (string, error) {
	out, err := w.cli(ctx, "list-clients", "--format", "json")
	if err != nil {
		return "", err
	}
	var clients []struct {
		Pane *int `json:"focused_pane_id"`
	}
	if err := json.Unmarshal(out, &clients); err != nil {
		return "", err
	}
	for _, client := range clients {
		if client.Pane != nil {
			return strconv.Itoa(*client.Pane), nil
		}
	}
	return "", errors.New("WezTerm names no focused pane")
}
