package launchers

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"perch/core/sys/macos"
	"perch/core/sys/run"
)

// The command lines expected here come from each terminal's documentation.

// recorder notes commands, and fails those that run a script.
type recorder struct {
	run.Runner
	ran       []run.Command
	scriptErr error
}

func (r *recorder) Start(c run.Command) error {
	r.ran = append(r.ran, c)
	return nil
}

func (r *recorder) Output(_ context.Context, c run.Command) ([]byte, error) {
	return nil, errors.Join(r.Start(c), r.scriptErr)
}

func (r *recorder) open(t *testing.T, name string, argv ...string) (run.Command, error) {
	table := slices.Concat(terminalsOn("darwin"), terminalsOn("windows"))
	chosen := table[slices.IndexFunc(table, func(t terminal) bool { return t.Name == name })]
	err := (&Jumper{Runner: r, Dir: t.TempDir()}).start(t.Context(), chosen, run.Command{Argv: argv})
	return r.ran[len(r.ran)-1], err
}

func TestEachSystemsOrderOfPreference(t *testing.T) {
	for goos, want := range map[string]string{
		"linux": "xdg-terminal-exec ghostty kitty wezterm alacritty foot ptyxis gnome-terminal kgx konsole " +
			"xfce4-terminal mate-terminal terminator x-terminal-emulator urxvt st xterm",
		"darwin":  "ghostty iterm2 kitty wezterm alacritty warp terminal",
		"windows": "wt wezterm alacritty cmd",
	} {
		// A new emulator may come anywhere among the released ones.
		released := strings.Fields(want)
		var got []string
		for _, known := range terminalsOn(goos) {
			if slices.Contains(released, known.Name) {
				got = append(got, known.Name)
			}
		}
		if !slices.Equal(got, released) {
			t.Errorf("%s: %q", goos, got)
		}
	}
}

func TestTerminalsOfMacOSAndWindows(t *testing.T) {
	const mac, windows = "/Zoë's apps/perch", `C:\R&D; 100%\perch.exe`
	for _, c := range []struct{ name, self, want, dir string }{
		{"iterm2", mac, `osascript|-|'/Zoë'\''s apps/perch' 'attach' 'id'`, ""},
		{"ghostty", mac, `osascript|-|'/Zoë'\''s apps/perch' 'attach' 'id'`, ""},
		{"wezterm", mac, "open|-n|-b|com.github.wez.wezterm|--args|start|--|" + mac + "|attach|id", ""},
		{"wt", windows, `wt|-w|new|new-tab|--|C:\R&D\; 100%\perch.exe|attach|id`, ""},
		{"cmd", windows, `cmd|/d|/c|start||.\perch.exe|attach|id`, `C:\R&D; 100%\`},
	} {
		got, err := new(recorder).open(t, c.name, c.self, "attach", "id")
		if strings.Join(got.Argv, "|") != c.want || got.Dir != c.dir || err != nil || strings.Contains(string(got.Stdin), "Zoë") {
			t.Errorf("%s: %+v, %v", c.name, got, err)
		}
	}
}

func TestWithNoConsentToScriptATerminal(t *testing.T) {
	r := &recorder{scriptErr: errors.New("osascript: 98:150: execution error: Not authorized to send Apple events to iTerm. (-1743)")}
	if _, err := r.open(t, "iterm2", "/perch"); !errors.Is(err, macos.ErrDenied) {
		t.Errorf("iTerm2: %v", err)
	}
	if got, err := r.open(t, "ghostty", "/perch"); err != nil || got.Argv[0] != "open" {
		t.Errorf("Ghostty: %v, %v", got.Argv, err)
	}
}

func TestTheScriptForTerminalKeepsItsWordsAndRemovesItself(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	const word = "it's $HOME `id` \"and\"\n; more"
	got, err := new(recorder).open(t, "terminal", "printf", "%s", word)
	if err != nil || !slices.Equal(got.Argv[:3], []string{"open", "-b", "com.apple.Terminal"}) {
		t.Fatalf("%v, %v", got.Argv, err)
	}
	if out, err := exec.Command("sh", got.Argv[3]).Output(); string(out) != word {
		t.Errorf("printed %q, %v", out, err)
	}
	if _, err := os.Stat(got.Argv[3]); err == nil {
		t.Error("the script is still there")
	}
}
