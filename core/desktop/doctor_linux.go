package desktop

func (x11) String() string         { return "X11" }
func (sway) String() string        { return "sway's socket" }
func (hyprland) String() string    { return "Hyprland's socket" }
func (kwin) String() string        { return "KWin's scripting" }
func (windowCalls) String() string { return "GNOME's Window Calls extension" }

func (windowCalls) cure() string {
	return "Install and turn on the Window Calls extension, from extensions.gnome.org."
}
