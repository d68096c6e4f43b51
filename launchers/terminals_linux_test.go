package launchers

import (
	"errors"
	"strings"
	"testing"
)

func TestTheChoiceOfTerminal(t *testing.T) {
	const many = "xterm,kitty,konsole,gnome-terminal,foot,/my terms/odd"
	for _, c := range []struct{ name, installed, inUse, variable, desktop, want string }{
		{"one in use", many, "gnome-terminal-", "kitty", "KDE", "gnome-terminal --window --"},
		{"an editor is none", many, "code", "", "KDE", "konsole -e"},
		{"$TERMINAL", many + ",xdg-terminal-exec", "", "gnome-terminal", "KDE", "gnome-terminal --window --"},
		{"$TERMINAL with arguments", many, "", "kitty --single-instance", "", "kitty --single-instance --"},
		{"$TERMINAL with its own -e", many, "", "xterm -fs 12 -e", "", "xterm -fs 12 -e"},
		{"$TERMINAL with its subcommand", "wezterm", "", "wezterm start --always-new-process", "", "wezterm start --always-new-process --"},
		{"$TERMINAL with a space in its path", many, "", "/my terms/odd", "", "/my terms/odd -e"},
		{"$TERMINAL that is missing", "xterm", "", "alacritty", "", "xterm -e"},
		{"the system's", many + ",xdg-terminal-exec", "", "", "KDE", "xdg-terminal-exec"},
		{"the desktop's", many, "", "", "ubuntu:GNOME", "gnome-terminal --window --"},
		{"not foot on X11", "foot,xterm", "", "", "", "xterm -e"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.installed, m.Terminal, m.Desktop.Own["XDG_CURRENT_DESKTOP"] = strings.Split(c.installed, ","), c.variable, c.desktop
			if c.inUse != "" {
				m.attach(m.window(m.daemon(c.inUse)), m.shell(m.daemon("tmux")))
			}
			m.onStart = func() error { return errors.New("enough") }
			_, _, err := m.Jump(t.Context(), job(), nil)
			if len(m.started) != 1 || strings.Join(m.started[0].Argv, " ") != c.want+" /opt/perch attach job" {
				t.Errorf("started %v, error %v", m.started, err)
			}
		})
	}
}

func TestWithNoTerminalOrNoDisplayTheErrorSaysSo(t *testing.T) {
	m := newMachine(t)
	m.installed = nil
	if _, _, err := m.Jump(t.Context(), job(), nil); !errors.Is(err, errNoTerminal) {
		t.Errorf("error %v", err)
	}
	clear(m.Desktop.Own)
	if _, _, err := m.Jump(t.Context(), job(), nil); err == nil || !strings.Contains(err.Error(), "no graphical session") {
		t.Errorf("error %v", err)
	}
}
