package start

import (
	"maps"
	"strings"
	"testing"

	"perch/core/mux"
	"perch/core/store/state"
)

type someOpener struct{ mux.Opener }

func (someOpener) PaneVariables() []string { return []string{"TMUX"} }

func TestWhatACleanLaunchLeavesOutReachesNeitherItsServerNorAResume(t *testing.T) {
	l := Launcher{
		Openers: []mux.Opener{someOpener{}}, MuxVariables: mux.Variables{Locators: []string{"TMUX_TMPDIR"}},
		Environ: []string{"HOME=/h", "TMUX=/s,1,0", "TMUX_TMPDIR=/t", "KEY=k", "SECRET=s"},
	}
	if got := l.forServer(someOpener{}, true); !maps.Equal(got, map[string]string{"HOME": "/h", "TMUX": "/s,1,0", "TMUX_TMPDIR": "/t"}) {
		t.Errorf("the server gets %q", got)
	}
	if got := l.forServer(someOpener{}, false); !maps.Equal(got, Variables(l.Environ)) {
		t.Errorf("the server of an ordinary launch gets %q", got)
	}

	r := Request{CleanEnv: true, Env: []string{"KEY", "SECRET=another", "UNSET"}}
	got, err := l.redeclare(state.Owned{Dir: "/d", CleanEnv: true, Passed: passedBy(r)}, nil)
	if !maps.Equal(got, map[string]string{"HOME": "/h", "PWD": "/d", "KEY": "k"}) {
		t.Errorf("a resume gets %q, %v", got, err)
	}
}

func TestFlagsAreNamedWithoutTheirValues(t *testing.T) {
	for line, want := range map[string]string{
		"claude": "",
		"claude --model opus --settings={secret}":  "--model --settings",
		"claude --add-dir a --add-dir b -- --text": "--add-dir",
		"/usr/bin/node --no-warnings cli.js -y":    "-y",
		"claude - -1":                              "",
	} {
		if got := strings.Join(flagNames(strings.Fields(line)), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestAPromptIsDecodedByItsMarkAndABadByteIsWarnedOf(t *testing.T) {
	var warnings []string
	l := Launcher{Warn: func(message string) { warnings = append(warnings, message) }}
	for saved, want := range map[string]string{"\uFEFFé\r\n": "é", "\xff\xfe\xe9\x00": "é", "a\ncaf\xe9": "a\ncaf\uFFFD"} {
		if got, err := l.cleanPrompt(saved); got != want {
			t.Errorf("%q gives %q, %v", saved, got, err)
		}
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "Line 2") {
		t.Errorf("the warnings are %q", warnings)
	}
}
