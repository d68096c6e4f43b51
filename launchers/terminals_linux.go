package launchers

// systemChoice is the program through which a system names its default terminal.
const systemChoice = "xdg-terminal-exec"

// terminals is in order of preference: those that a person installs on purpose come first.
func terminals() []terminal {
	return []terminal{
		{command: []string{systemChoice}},
		{command: []string{"ghostty", "-e"}},
		{command: []string{"kitty", "--"}, desktops: []string{"Hyprland"}},
		{command: []string{"wezterm", "start", "--"}, process: "wezterm-gui"},
		{command: []string{"alacritty", "-e"}},
		{command: []string{"foot", "--"}, desktops: []string{"sway"}, waylandOnly: true},
		{command: []string{"ptyxis", "--new-window", "--"}, desktops: []string{"GNOME"}},
		{command: []string{"gnome-terminal", "--window", "--"}, process: "gnome-terminal-", desktops: []string{"GNOME", "X-Cinnamon", "Unity", "Budgie"}},
		{command: []string{"kgx", "--"}, desktops: []string{"GNOME"}},
		{command: []string{"konsole", "-e"}, desktops: []string{"KDE"}},
		{command: []string{"xfce4-terminal", "-x"}, desktops: []string{"XFCE"}},
		{command: []string{"mate-terminal", "-x"}, desktops: []string{"MATE"}},
		{command: []string{"terminator", "-x"}},
		{command: []string{"x-terminal-emulator", "-e"}},
		{command: []string{"urxvt", "-e"}, process: "urxvtd"},
		{command: []string{"st", "-e"}},
		{command: []string{"xterm", "-e"}},
	}
}
