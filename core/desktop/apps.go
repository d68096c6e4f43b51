package desktop

import "strings"

// appKind is what a process that holds terminals is, going by its name.
type appKind int

const (
	unknownApp appKind = iota
	emulatorApp
	editorApp
	// remoteApp shows its terminal on another machine.
	remoteApp
)

// kindOf takes the kernel's name for a process, which Linux cuts to 15 bytes.
func kindOf(name string) appKind {
	switch strings.ToLower(name) {
	case "xterm", "uxterm", "kitty", "alacritty", "foot", "wezterm-gui", "ghostty", "konsole", "yakuake",
		"gnome-terminal-", "kgx", "ptyxis", "xfce4-terminal", "mate-terminal", "lxterminal", "qterminal",
		"tilix", "terminator", "guake", "cosmic-term", "urxvt", "urxvtd", "st", "rio", "warp",
		"terminal", "iterm2", "windowsterminal":
		return emulatorApp
	case "code", "code-insiders", "code-oss", "codium", "cursor", "windsurf", "zed", "zed-editor", "visual studio code",
		"idea", "goland", "pycharm", "webstorm", "clion", "rustrover":
		return editorApp
	case "sshd", "sshd-session", "dropbear", "mosh-server", "tailscaled", "etterminal":
		return remoteApp
	}
	return unknownApp
}
