package launchers

// TerminalNames returns the emulators that the settings can name.
func TerminalNames() []string {
	var names []string
	for _, t := range terminals() {
		names = append(names, t.program())
	}
	return names
}
