package desktop

import (
	"context"
	"errors"

	"perch/core/sys/macos"
)

// tab is a terminal in an emulator that can be told to show it.
type tab interface {
	choose(ctx context.Context) error
	// front returns the id of the tab that has the keyboard among its group.
	front(ctx context.Context) (string, error)
	identity() tabIdentity
}

type tabIdentity struct {
	id string
	// group is equal for tabs to which front gives the same answer.
	group string
	// perWindow is set when the group is one window, rather than the whole emulator.
	perWindow bool
}

// tabOf goes by the emulator's name first, since its variables are inherited by other emulators opened from it.
func (s *Survey) tabOf(h Emulator) tab {
	if h.Tab.PID == 0 {
		return nil
	}
	switch h.App.Name {
	case "kitty":
		if env := s.variables(h, "KITTY_LISTEN_ON", "KITTY_WINDOW_ID"); len(env) == 2 {
			return kittyTab{address: env["KITTY_LISTEN_ON"], id: env["KITTY_WINDOW_ID"]}
		}
	case "wezterm-gui":
		if env := s.variables(h, "WEZTERM_UNIX_SOCKET", "WEZTERM_PANE"); len(env) == 2 {
			return weztermTab{runner: s.Runner, program: s.weztermProgram(h), socket: env["WEZTERM_UNIX_SOCKET"], id: env["WEZTERM_PANE"]}
		}
	case "konsole":
		if env := s.variables(h, "KONSOLE_DBUS_SERVICE", "KONSOLE_DBUS_WINDOW", "KONSOLE_DBUS_SESSION"); len(env) == 3 {
			return konsoleTab{on: h.screen.session, service: env["KONSOLE_DBUS_SERVICE"], window: env["KONSOLE_DBUS_WINDOW"], session: env["KONSOLE_DBUS_SESSION"]}
		}
	default:
		if m, ok := h.screen.Backend.(*mac); ok {
			return m.tabOf(s, h)
		}
	}
	return nil
}

// tabFocus is asked once the emulator is known to have the focus; inWindow adds that the tab's own window has it.
func (s *Survey) tabFocus(ctx context.Context, t tab, inWindow bool) Focus {
	self := t.identity()
	front, asked := s.fronts[self.group]
	if !asked {
		front, _ = t.front(ctx) // no answer is no proof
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

func tabAdvice(h Emulator, refusal error) string {
	if errors.Is(refusal, macos.ErrDenied) {
		return " " + refusal.Error() + "."
	}
	if h.App.Name == "kitty" {
		return " It can once kitty.conf sets allow_remote_control and listen_on."
	}
	return ""
}
