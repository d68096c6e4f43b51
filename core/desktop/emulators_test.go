package desktop

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func TestTheVariablesThatAHostedPaneGoesWithout(t *testing.T) {
	released := `KITTY_* WEZTERM_* GHOSTTY_* ITERM_* ALACRITTY_* KONSOLE_* GNOME_TERMINAL_* VTE_VERSION XTERM_* TERM_* LC_TERMINAL*`
	for pattern := range strings.FieldsSeq(released) {
		if !slices.Contains(EmulatorVariables(), pattern) {
			t.Errorf("%s is missing", pattern)
		}
	}
}

func TestEachEmulatorsRowIsComplete(t *testing.T) {
	const longestOnLinux = 15
	for _, spec := range emulators {
		for _, process := range spec.processes {
			if process != strings.ToLower(process) || len(process) > longestOnLinux || kindOf(process) != emulatorApp || specOf(process).Name != spec.Name {
				t.Errorf("no process would be taken for %q", process)
			}
		}
		if starts := spec.Linux != nil || spec.Mac != nil || spec.Windows != nil; starts != (spec.Name != "") {
			t.Errorf("%q %q: a name and a way to start it go together", spec.Name, spec.processes)
		}
		if spec.Mac != nil && (spec.Mac.Way == ByArguments || slices.Contains([]string{spec.App.Title, spec.App.BundleID, spec.App.Program}, "")) {
			t.Errorf("%s lacks what macOS needs", spec.Name)
		}
		for _, marker := range spec.markers {
			matches := func(pattern string) bool {
				matched, _ := path.Match(pattern, marker)
				return matched
			}
			if !slices.ContainsFunc(spec.variables, matches) {
				t.Errorf("%s is not among the variables of %s", marker, spec.Name)
			}
		}
	}
}
