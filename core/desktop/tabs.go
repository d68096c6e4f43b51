package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"perch/core/sys/macos"
	"perch/core/sys/run"
)

// tab is a terminal in an emulator that can be told to show it.
type tab interface {
	choose(ctx context.Context) error
	// front returns the id of the tab that has the keyboard among its group.
	front(ctx context.Context) (string, error)
	identity() tabIdentity
}

var (
	_ tab = kittyTab{}
	_ tab = weztermTab{}
	_ tab = konsoleTab{}
	_ tab = scriptedTab{}
	_ tab = ghosttyTab{}
	_ tab = warpTab{}
)

type tabIdentity struct {
	id string
	// group is equal for tabs to which front gives the same answer.
	group string
	// perWindow is set when the group is one window, rather than the whole emulator.
	perWindow bool
}

// tabFacts is what is known of a terminal, for finding it among its emulator's tabs.
type tabFacts struct {
	*Desktop
	Emulator
	// title is the emulator's name on macOS.
	title string
	// markers holds the values of the emulator's own.
	markers map[string]string
	// siblings counts the emulator's terminals.
	siblings int
}

// tabOf goes by the emulator's name first, since its variables are inherited by other emulators opened from it.
func (s *Survey) tabOf(e Emulator) tab {
	spec := specOf(e.App.Name)
	if e.Tab.PID == 0 || spec.tab == nil {
		return nil
	}
	facts := tabFacts{Desktop: s.Desktop, Emulator: e, title: spec.App.Title, siblings: len(s.Tabs(e.App))}
	if len(spec.markers) > 0 {
		facts.markers = s.variables(e, spec.markers...)
	}
	if len(facts.markers) < len(spec.markers) {
		return nil
	}
	return spec.tab(facts)
}

// tabFocus is asked once the emulator is known to have the focus; inWindow adds that the tab's own window has it.
func (s *Survey) tabFocus(ctx context.Context, t tab, inWindow bool) Focus {
	self := t.identity()
	front, asked := s.fronts[self.group]
	if !asked {
		var err error
		front, err = t.front(ctx)
		if err != nil {
			slog.Debug("cannot tell which tab is in front", "error", err) // no answer is no proof
		}
		s.fronts[self.group] = front
	}
	switch {
	case front == "":
		return Unknown
	case front != self.id:
		return Elsewhere
	case self.perWindow && !inWindow:
		return Unknown
	}
	return Here
}

func tabAdvice(e Emulator, refusal error) string {
	if errors.Is(refusal, macos.ErrDenied) {
		return " " + refusal.Error() + "."
	}
	if advice := specOf(e.App.Name).tabAdvice; advice != "" {
		return " " + advice
	}
	return ""
}

// kittyTab speaks kitty's remote control on its socket, which spares starting `kitty @`.
type kittyTab struct{ address, id string }

func newKittyTab(f tabFacts) tab {
	return kittyTab{address: f.markers["KITTY_LISTEN_ON"], id: f.markers["KITTY_WINDOW_ID"]}
}

const kittyOpening, kittyClosing = "\x1bP@kitty-cmd", "\x1b\\"

type kittyRequest struct {
	Command string `json:"cmd"`
	// Version is the oldest kitty that understands the request; a newer one than kitty's own is refused.
	Version [3]int `json:"version"`
	Payload struct {
		Match string `json:"match,omitempty"`
	} `json:"payload"`
}

func (k kittyTab) identity() tabIdentity { return tabIdentity{id: k.id, group: k.address} }

func (k kittyTab) ask(ctx context.Context, command, match string) (string, error) {
	path, local := strings.CutPrefix(k.address, "unix:")
	if !local {
		return "", fmt.Errorf("kitty listens on %s, which is not a local socket", k.address)
	}
	conn, err := dial(ctx, path)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	request := kittyRequest{Command: command, Version: [3]int{0, 14, 2}}
	request.Payload.Match = match
	encoded, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	if _, err := io.WriteString(conn, kittyOpening+string(encoded)+kittyClosing); err != nil {
		return "", err
	}
	if _, err := io.CopyN(io.Discard, conn, int64(len(kittyOpening))); err != nil {
		return "", err
	}
	var reply struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
		Data  string `json:"data"`
	}
	if err := json.NewDecoder(io.LimitReader(conn, replyLimit)).Decode(&reply); err != nil {
		return "", err
	}
	if !reply.OK {
		return "", errors.New("kitty: " + reply.Error)
	}
	return reply.Data, nil
}

func (k kittyTab) choose(ctx context.Context) error {
	_, err := k.ask(ctx, "focus-window", "id:"+k.id)
	return err
}

// kittyNode is a desktop window, a tab, or what kitty calls a window: one terminal.
type kittyNode struct {
	ID      int         `json:"id"`
	Focused bool        `json:"is_focused"`
	Tabs    []kittyNode `json:"tabs"`
	Windows []kittyNode `json:"windows"`
}

func focusedIn(nodes []kittyNode) kittyNode {
	for _, n := range nodes {
		if n.Focused {
			return n
		}
	}
	return kittyNode{}
}

func (k kittyTab) front(ctx context.Context) (string, error) {
	listing, err := k.ask(ctx, "ls", "")
	if err != nil {
		return "", err
	}
	var windows []kittyNode
	if err := json.Unmarshal([]byte(listing), &windows); err != nil {
		return "", err
	}
	return strconv.Itoa(focusedIn(focusedIn(focusedIn(windows).Tabs).Windows).ID), nil
}

// weztermTab is a WezTerm pane. Its socket's protocol changes with each release, so `wezterm cli` speaks it.
type weztermTab struct {
	runner              run.Runner
	program, socket, id string
}

// newWeztermTab prefers the command that was installed with the running emulator.
func newWeztermTab(f tabFacts) tab {
	w := weztermTab{runner: f.Runner, program: "wezterm", socket: f.markers["WEZTERM_UNIX_SOCKET"], id: f.markers["WEZTERM_PANE"]}
	if gui, err := f.Procs.Exe(f.App.PID); err == nil && filepath.IsAbs(gui) {
		if path, err := f.Runner.Look(filepath.Join(filepath.Dir(gui), w.program)); err == nil {
			w.program = path
		}
	}
	return w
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

// konsoleTab is a Konsole session, such as /Sessions/3 in /Windows/1.
type konsoleTab struct {
	on                       Session
	service, window, session string
}

func newKonsoleTab(f tabFacts) tab {
	return konsoleTab{
		on: f.screen.session, service: f.markers["KONSOLE_DBUS_SERVICE"],
		window: f.markers["KONSOLE_DBUS_WINDOW"], session: f.markers["KONSOLE_DBUS_SESSION"],
	}
}

func (k konsoleTab) identity() tabIdentity {
	return tabIdentity{id: path.Base(k.session), group: k.service + k.window, perWindow: true}
}

// choose checks first, since Konsole 22.12 ignores a tab that was dragged to another window without a word.
// It cannot check afterwards: currentSession changes only once the window has the focus.
func (k konsoleTab) choose(ctx context.Context) error {
	id, err := strconv.ParseInt(k.identity().id, 10, 32)
	if err != nil {
		return err
	}
	return withBus(ctx, k.on, func(ctx context.Context, b bus) error {
		var sessions []string
		if err := b.call(ctx, k.service, k.window, "org.kde.konsole.Window.sessionList").Store(&sessions); err != nil {
			return err
		}
		if !slices.Contains(sessions, k.identity().id) {
			return errors.New("the tab has left its Konsole window")
		}
		return b.call(ctx, k.service, k.window, "org.kde.konsole.Window.setCurrentSession", int32(id)).Err
	})
}

func (k konsoleTab) front(ctx context.Context) (string, error) {
	var id int32
	if err := withBus(ctx, k.on, func(ctx context.Context, b bus) error {
		return b.call(ctx, k.service, k.window, "org.kde.konsole.Window.currentSession").Store(&id)
	}); err != nil {
		return "", err
	}
	return strconv.Itoa(int(id)), nil
}
