package proc

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// The inputs here are built from the kernels' documented layouts; none is a recording.

func TestProcArgsOfMacOS(t *testing.T) {
	for _, c := range []struct {
		name, raw, path string
		args            []string
	}{
		{"padded", "\x03\x00\x00\x00/bin/claude\x00\x00\x00\x00\x00claude\x00\x00-p\x00", "/bin/claude", []string{"claude", "", "-p"}},
		{"no padding", "\x01\x00\x00\x00/bin/sh\x00-sh\x00", "/bin/sh", []string{"-sh"}},
		{"most padding", "\x01\x00\x00\x00/bin/zsh\x00\x00\x00\x00\x00\x00\x00\x00zsh\x00", "/bin/zsh", []string{"zsh"}},
		{"empty first argument", "\x02\x00\x00\x00/bin/sh\x00\x00x\x00", "/bin/sh", []string{"", "x"}},
		{"retitled", "\x03\x00\x00\x00/bin/sh\x00claude\x00\x00\x00\x00\x00\x00", "/bin/sh", []string{"claude"}},
	} {
		a := procArgs(c.raw + "API_KEY=secret\x00HOME=/Users/a=b\x00\x00\x00ptr_munge=\x00")
		if a.execPath() != c.path || !slices.Equal(a.args(), c.args) {
			t.Errorf("%s: %q, %q", c.name, a.execPath(), a.args())
		}
		if env := a.env([]string{"HOME", "ABSENT"}); !maps.Equal(env, map[string]string{"HOME": "/Users/a=b"}) {
			t.Errorf("%s: kept %v", c.name, env)
		}
		for end := range len(a) {
			if strings.Contains(strings.Join(a[:end].args(), " "), "API") {
				t.Errorf("%s: cut to %d bytes, a variable passes for an argument", c.name, end)
			}
		}
	}
}

func TestAProgramWithAVagueName(t *testing.T) {
	for execPath, want := range map[string]string{
		"/Users/a/.local/bin/claude":                    "claude",
		"/Users/a/.local/share/claude/versions/2.1.328": "claude",
		"/Applications/Warp.app/Contents/MacOS/stable":  "Warp",
		"/opt/other/2.1.328":                            "2.1.328",
		"":                                              "2.1.328",
	} {
		if got := nameByPath("2.1.328", execPath); got != want {
			t.Errorf("%q is %q, want %q", execPath, got, want)
		}
	}
	for name, want := range map[string]bool{"2.1.328": true, "2.2.0-dev.4": true, "python3.12.1": false, "stable": true, "7z": false, "": false} {
		if isVague(name) != want {
			t.Errorf("isVague(%q) is not %v", name, want)
		}
	}
}

func TestNamesOfTerminalsAndPrograms(t *testing.T) {
	for _, c := range [][2]string{
		{xnuTTY(-1), ""}, {xnuTTY(16<<24 | 7), "/dev/ttys007"}, {xnuTTY(0), "/dev/console"},
		{ntConsole(4120 | 1), "console:4120"}, {ntConsole(4120), ""}, {ntConsole(4120 | 2), ""}, {ntConsole(1), ""},
		{ntName(`C:\Program Files\WindowsApps\x\WindowsTerminal.EXE`), "windowsterminal"},
		{ntName(`C:\Users\a\.local\bin\claude.exe.old.1798`), "claude"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestEnvironmentOfWindows(t *testing.T) {
	block := utf16.Encode([]rune("=C:=C:\\src\x00API_KEY=secret\x00UserProfile=C:\\Users\\Zoë 🐦\x00\x00STALE=1\x00"))
	if env := ntEnv(block, []string{"USERPROFILE", "STALE", ""}); !maps.Equal(env, map[string]string{"USERPROFILE": `C:\Users\Zoë 🐦`}) {
		t.Errorf("kept %v", env)
	}
}

func TestAConsolesLeaderIsItsOldestProcess(t *testing.T) {
	table := map[int]Process{
		1: {Ref: Ref{1, 1}},
		2: {Ref: Ref{2, 2}, Parent: 1, TTY: "console:8"},
		3: {Ref: Ref{3, 3}, Parent: 2, TTY: "console:8"},
		4: {Ref: Ref{4, 4}, Parent: 5, TTY: "console:8"},
		5: {Ref: Ref{5, 9}, Parent: 3, TTY: "console:8"},
	}
	get := func(pid int) (Process, error) { return table[pid], nil }
	for pid, want := range map[int]int{2: 2, 5: 2, 4: 4} {
		if got := consoleLeader(table[pid], get); got != want {
			t.Errorf("%d is led by %d, want %d", pid, got, want)
		}
	}
}
