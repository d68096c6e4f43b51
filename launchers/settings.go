package launchers

import (
	"fmt"
	"path/filepath"

	"perch/core/agent"
	"perch/core/store/config"
)

// TerminalNames returns the emulators that the settings can name.
func TerminalNames() []string {
	var names []string
	for _, t := range terminals() {
		names = append(names, t.program())
	}
	return names
}

// setTerminal returns the terminal that the settings name, if they do.
func (o *Jumper) setTerminal() (t terminal, set bool, err error) {
	chosen := o.Settings.Current().Terminal
	if t, set = terminalNamed(chosen.Preset); !set {
		t, set = terminal{command: chosen.Command}, chosen.Command != nil
	}
	if set && !o.has(t) {
		err = fmt.Errorf("%s, the terminal in the settings, is not installed", filepath.Base(t.program()))
	}
	return t, set, err
}

// insistsOnWindow reports whether the settings ask for a new window and one can be had. If so, it notes
// the terminals that are there, so that none is taken for the new one.
func (v *visit) insistsOnWindow(a agent.Agent, all []agent.Agent, routes []route) bool {
	if v.Settings.Current().Open != config.OpenNewWindow {
		return false
	}
	if _, err := v.Desktop.Session(pidsOf(a, all)...); err != nil {
		return false
	}
	for _, r := range routes {
		v.passedOver = append(v.passedOver, r.host.Tab.Ref)
	}
	return true
}
