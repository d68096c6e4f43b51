//go:build !linux

package launchers

// systemChoice is the program through which a system names its default terminal.
const systemChoice = ""

// terminals is in order of preference.
func terminals() []terminal {
	return []terminal{
		{command: []string{"kitty", "--"}},
		{command: []string{"wezterm", "start", "--"}, process: "wezterm-gui"},
		{command: []string{"alacritty", "-e"}},
	}
}
