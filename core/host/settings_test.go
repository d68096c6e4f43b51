package host

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"perch/core/host/options"
	"perch/core/host/script"
	"perch/core/sys/fuzztest"
)

func TestVersionOneOfTheSettingsReadsWhole(t *testing.T) {
	const path = "testdata/version-1.toml"
	h := newHost(Config{Settings: path})
	var written struct{ Options map[string]any }
	if _, err := toml.DecodeFile(path, &written); err != nil || len(h.faults) > 0 {
		t.Fatal(err, h.faults)
	}
	for name, value := range written.Options {
		want := cmp.Or(map[any]string{true: "on", false: "off"}[value], fmt.Sprint(value))
		if got := h.options.Text(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	want := defaultKeys()
	delete(want["prefix"], "%")
	delete(want["prefix"], "c")
	want["prefix"]["|"] = binding{commands: []script.Line{{"split-window", "-h"}, {"select-layout", "tiled"}}}
	want["prefix"]["H"] = binding{commands: []script.Line{{"resize-pane", "-L", "5"}}, repeats: true, note: "Widen the pane"}
	want["root"]["M-Left"] = binding{commands: []script.Line{{"select-pane", "-L"}}}
	want["copy-mode-vi"]["v"] = binding{commands: []script.Line{{"send-keys", "-X", "begin-selection"}}}
	if !reflect.DeepEqual(h.tables, want) {
		t.Errorf("the keys are %v", h.tables)
	}
}

// An option that is added later gets a fixture of its own release.
func TestEveryOptionIsInAFixture(t *testing.T) {
	fixtures := strings.Join(fuzztest.Files(t, "testdata/version-*.toml"), "\n")
	for _, o := range options.All() {
		if !strings.Contains(fixtures, "\n"+o.Name+" = ") {
			t.Errorf("no fixture sets %s", o.Name)
		}
	}
}

func TestAnOptionGetsTextAsTypedAndANumberByItsValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mplex.toml")
	fuzztest.Write(t, path, "[options] # caf\xe9\nstatus-left = 3.10\n'@mine' = ON\nhistory-limit = 10_000\nmouse = TRUE\nstatus-right = '日本'\n[keys.prefix]\nc = False")
	h := newHost(Config{Settings: path})
	for name, want := range map[string]string{"status-left": "3.10", "@mine": "ON", "history-limit": "10000", "mouse": "on", "status-right": "日本"} {
		if got := h.options.Text(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if _, bound := h.tables["prefix"]["c"]; bound {
		t.Error("False left the key bound")
	}
	if len(h.faults) != 1 || !strings.Contains(h.faults[0], "mplex.toml:1: this line is not UTF-8") {
		t.Errorf("the faults are %q", h.faults)
	}
}

func TestNoSpellingOfASettingOverridesOrRenamesAnother(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mplex.toml")
	fuzztest.Write(t, path, `[options]
base-index = 1
Base_Index = 2
[keys.Resize]
C-a = "next-window"
c-a = "last-window"
[keys.root]
M-a = "next-window"
[keys.root]
M-b = "last-window"
`)
	h := newHost(Config{Settings: path})
	if len(h.faults) != 2 || !strings.Contains(h.faults[0], ":3: Base_Index is already set") || !strings.Contains(h.faults[1], ":6: c-a is already set") {
		t.Errorf("the faults are %q", h.faults)
	}
	for _, at := range [][2]string{{"Resize", "C-a"}, {"resize", "C-a"}, {"root", "M-a"}, {"root", "M-b"}} {
		if _, bound := h.tables[at[0]][at[1]]; !bound {
			t.Errorf("%q is not bound", at)
		}
	}
}
